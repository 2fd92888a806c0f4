#!/bin/bash
# A backup reads a large file once. Its page cache soon reaches its memory.max, but nothing is read
# twice, so more memory would not shorten any wait.
# The agent should report ordinary waits for file data (`page`), and not `memory-limit`.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/archive" bs=1M count=256 oflag=direct status=none; sync -f "$dir"
echo 24M > "$victim/memory.max"
# POSIX_FADV_RANDOM turns read-ahead off. With it on, the slow emulated CPU would be the bottleneck,
# and the victim would hardly wait for the disk.
clocked "$victim" victim "fd = os.open('$dir/archive', os.O_RDONLY); os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_RANDOM)" \
  'os.read(fd, 1 << 15)' 0
finish
