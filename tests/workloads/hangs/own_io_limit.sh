#!/bin/bash
# A service that syncs each write is slowed by its own io.max. The cgroup $culprit is innocent here:
# it has only a logger that writes a little to the same, nearly idle disk.
# The agent should report the cause `io-limit`, and blame no neighbour.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw
paced "$culprit" logger "fd = os.open('$dir/log', os.O_WRONLY | os.O_CREAT)" 'os.write(fd, bytes(1 << 19))' .5
limit_io "$victim" wiops=2
syncing_service "$victim" "$dir"
finish
limit_io "$victim" wiops=max
