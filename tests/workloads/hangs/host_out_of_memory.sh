#!/bin/bash
# A neighbour with no limit takes nearly all of the host's memory, and a service's file no longer
# stays in the cache.
# The agent should report that the victim is short of memory, and name the neighbour as the suspect.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/site" bs=1M count=256 oflag=direct status=none; sync -f "$dir"
echo 128 > /sys/block/vda/queue/read_ahead_kb
paced "$culprit" culprit "taken = []
def available(): return int(open('/proc/meminfo').read().split('MemAvailable:')[1].split()[0])
while available() > 100_000: taken.append(mmap.mmap(-1, 16 << 20, mmap.MAP_PRIVATE | mmap.MAP_POPULATE))
os.mknod('$dir/up')" pass .2
clocked "$victim" victim "import random; $(after "$dir/up"); fd = os.open('$dir/site', os.O_RDONLY)
site = mmap.mmap(fd, 0, prot=mmap.PROT_READ)" "[site[random.randrange(len(site))] for _ in range(20)]" 0
finish
