#!/bin/bash
# The victim reads from a disk with O_DIRECT, while a neighbour writes to that disk.
# The agent should report the cause `disk`. One test stops the disk while this runs, and the agent
# should then name no suspect, since the neighbour is not what holds the disk up.
# READS is the number of reads between the victim's pauses.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw; dd if=/dev/zero of="$dir/table" bs=1M count=1 oflag=direct status=none
paced "$culprit" culprit "fd = os.open('$dir/log', os.O_WRONLY | os.O_CREAT)" "os.write(fd, bytes(1 << 17))" .1
clocked "$victim" victim "fd = os.open('$dir/table', os.O_RDONLY | os.O_DIRECT); page = mmap.mmap(-1, 4096)" \
    "[os.preadv(fd, [page], 0) for _ in range(${READS:-1})]" .002
finish
