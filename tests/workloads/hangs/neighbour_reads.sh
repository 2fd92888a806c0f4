#!/bin/bash
# A neighbour reads hard from the disk of a service that syncs each write.
# The agent should report that the service ($victim) waits for the disk, and name the neighbour as
# the suspect because of its reads.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/table" bs=1M count=4 oflag=direct status=none; sync -f "$dir"
for _ in 1 2 3 4; do
  loop "$culprit" culprit "fd = os.open('$dir/table', os.O_RDONLY | os.O_DIRECT); block = mmap.mmap(-1, 65536)" \
    'os.preadv(fd, [block], 0)'
done
syncing_service "$victim" "$dir"
finish
