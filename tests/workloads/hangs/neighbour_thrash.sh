#!/bin/bash
# A neighbour's mapped file does not fit under its memory.max, so it reads the same pages again and
# again, and keeps the disk busy.
# The agent should report that the victim waits for the disk, name the neighbour as the suspect, and
# advise raising the neighbour's memory.max.
# Like: https://github.com/moby/moby/issues/49801
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime
dd if=/dev/zero of="$dir/program" bs=1M count=64 oflag=direct status=none
dd if=/dev/zero of="$dir/table" bs=1M count=1 oflag=direct status=none; sync -f "$dir"
# The neighbour reads the whole file into memory, and then sets its limit. The kernel may free many
# megabytes more than the new limit needs, so the neighbour reads on until it has reached the limit.
# It then runs on one CPU and without read-ahead, since the emulated guest would otherwise run out
# of CPU time before the disk was saturated.
paced "$culprit" culprit "import _thread
fd = os.open('$dir/program', os.O_RDONLY); pages = mmap.mmap(fd, 0, mmap.MAP_PRIVATE)
base = ctypes.addressof(ctypes.c_char.from_buffer(pages)); pages.madvise(mmap.MADV_RANDOM)
os.sched_setaffinity(0, [$(($(nproc) - 1))]); chunk = bytearray(1 << 20)
while os.readv(fd, [chunk]): pass
def touch_pages(n, byte):
    while True: n = (n * 75 + 74) % 65537; ctypes.memmove(byte, base + n % 16384 * 4096, 1); time.sleep(.05)
open('$culprit/memory.max', 'w').write('24M'); os.lseek(fd, 0, os.SEEK_SET)
while 'max 0' in open('$culprit/memory.events').read().splitlines(): os.readv(fd, [chunk])
for n in range(32): _thread.start_new_thread(touch_pages, (n * 997, ctypes.create_string_buffer(1)))
os.mknod('$dir/up')" pass .2
clocked "$victim" victim "fd = os.open('$dir/table', os.O_RDONLY | os.O_DIRECT); block = mmap.mmap(-1, 4096)
$(after "$dir/up")" 'os.preadv(fd, [block], 0)' .02
finish
