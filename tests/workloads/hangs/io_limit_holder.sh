#!/bin/bash
# A writer is held back by its own io.max while it holds the lock of a shared file.
# The agent should report that the victim waits for `inode.i_rwsem`, which the writer ($culprit)
# holds, and advise raising the writer's io.max.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw; limit_io "$culprit" wbps=262144
# A direct write that makes the file longer keeps the lock until the disk has finished.
paced "$culprit" culprit "fd = os.open('$dir/shared', os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_DIRECT)
data = mmap.mmap(-1, 1 << 17)" 'os.write(fd, data)' .02
clocked "$victim" victim "fd = os.open('$dir/shared', os.O_WRONLY | os.O_CREAT)" 'os.fchmod(fd, 0o600)' .01
finish
limit_io "$culprit" wbps=max
