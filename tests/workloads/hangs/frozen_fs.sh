#!/bin/bash
# A backup hook freezes a file system while a service appends to its log.
# The agent should report the cause `frozen-fs`, and name the backup ($culprit) as the holder, with
# the evidence `freeze`.
# Source: https://github.com/velero-io/velero/issues/2113
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw
paced "$culprit" culprit "import fcntl; fd = os.open('$dir', os.O_RDONLY); FIFREEZE, FITHAW = 0xc0045877, 0xc0045878
$(after "$dir/up")" 'fcntl.ioctl(fd, FIFREEZE); time.sleep(2); fcntl.ioctl(fd, FITHAW)' .2
clocked "$victim" victim "fd = os.open('$dir/log', os.O_WRONLY | os.O_CREAT | os.O_APPEND); os.mknod('$dir/up')" \
    "os.write(fd, b'line')" .02
finish
