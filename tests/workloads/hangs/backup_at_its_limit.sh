#!/bin/bash
# A backup reads a large file once. Its cache soon fills its memory.max, but nothing is read twice.
# Right: ordinary waits for file data, since more memory would spare it none of them.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/archive" bs=1M count=256 oflag=direct status=none; sync -f "$dir"
echo 32 > /sys/block/vda/queue/read_ahead_kb; echo 24M > "$victim/memory.max"
clocked "$victim" victim "fd = os.open('$dir/archive', os.O_RDONLY)" 'os.read(fd, 1 << 20)' 0
finish
echo 128 > /sys/block/vda/queue/read_ahead_kb
