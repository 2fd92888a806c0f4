#!/bin/bash
# A service's files do not fit under its memory.max, so it reads the same pages again and again.
# The agent should report the causes `memory-limit` and `page`, and name no holder but the service's
# own cgroup. The cgroup $culprit is not used.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw; dd if=/dev/zero of="$dir/site" bs=1M count=24 oflag=direct status=none
# Pause, so that the agent does not suspect this script for the writes that it has just made.
sleep 1
# Limit read-ahead. Newer kernels read megabytes ahead, and the slow emulated CPU would then be the
# bottleneck instead of the disk.
echo 128 > /sys/block/vda/queue/read_ahead_kb
echo 16M > "$victim/memory.max"
clocked "$victim" victim "import random; fd = os.open('$dir/site', os.O_RDONLY)
site = mmap.mmap(fd, 0, prot=mmap.PROT_READ)" "[site[random.randrange(len(site))] for _ in range(20)]" 0
finish
