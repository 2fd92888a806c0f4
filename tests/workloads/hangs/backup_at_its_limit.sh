#!/bin/bash
# A backup reads a large file once. Its cache soon fills its memory.max, but nothing is read twice.
# Right: ordinary waits for file data, since more memory would spare it none of them.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/archive" bs=1M count=256 oflag=direct status=none; sync -f "$dir"
echo 24M > "$victim/memory.max"
# Without read-ahead, an emulated guest waits for the disk and not for its CPU.
clocked "$victim" victim "fd = os.open('$dir/archive', os.O_RDONLY); os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_RANDOM)" \
  'os.read(fd, 1 << 15)' 0
finish
