#!/bin/bash
# Two tenants share an ext4 journal. One writes in bulk, and the other's fsync waits for it.
# The agent should report the cause `journal`, and name the bulk writer ($culprit) as the suspect,
# with the basis `writes`.
# Source: https://github.com/FootprintAI/Containarium/issues/1206
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
# Without delayed allocation every commit must first write out the new data of all files.
mount_disk nodelalloc
paced "$culprit" culprit "fd = os.open('$dir/bulk', os.O_WRONLY | os.O_CREAT); at = iter(range(0, 1 << 40, 8192))" \
    "[os.pwrite(fd, bytes(4096), next(at)) for _ in range(250)]" 1
clocked "$victim" victim "fd = os.open('$dir/wal', os.O_WRONLY | os.O_CREAT | os.O_APPEND)" "os.write(fd, b'record'); os.fsync(fd)" .05
finish
