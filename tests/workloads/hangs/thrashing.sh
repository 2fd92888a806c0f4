#!/bin/bash
# A service's files do not fit under its memory.max, so it reads the same pages again and again.
# Right: the causes `memory-limit` and `page`, and no holder but its own cgroup. The culprit is idle.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw; dd if=/dev/zero of="$dir/site" bs=1M count=24 oflag=direct status=none
sleep 1  # until this script is no longer the disk's main writer
# Newer kernels read megabytes ahead, and emulation then spends its time on the CPU, not the disk.
echo 128 > /sys/block/vda/queue/read_ahead_kb
echo 16M > "$victim/memory.max"
clocked "$victim" victim "import random; fd = os.open('$dir/site', os.O_RDONLY)
site = mmap.mmap(fd, 0, prot=mmap.PROT_READ)" "[site[random.randrange(len(site))] for _ in range(20)]" 0
finish
