#!/bin/bash
# A neighbour at its memory.max reads its own mapped file again and again, and fills the disk.
# Right: the victim waits for the disk, the neighbour is the suspect, and the cure is its limit.
# Like: https://github.com/moby/moby/issues/49801
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime
dd if=/dev/zero of="$dir/program" bs=1M count=64 oflag=direct status=none
dd if=/dev/zero of="$dir/table" bs=1M count=1 oflag=direct status=none; sync -f "$dir"
# The file is in memory before the limit is set. One CPU and no read-ahead keep an emulated guest
# from running out of CPU before the disk is full.
paced "$culprit" culprit "import _thread
fd = os.open('$dir/program', os.O_RDONLY); pages = mmap.mmap(fd, 0, mmap.MAP_PRIVATE)
base = ctypes.addressof(ctypes.c_char.from_buffer(pages)); pages.madvise(mmap.MADV_RANDOM)
os.sched_setaffinity(0, [$(($(nproc) - 1))]); chunk = bytearray(1 << 20)
while os.readv(fd, [chunk]): pass
def touch_pages(n, byte):
    while True: n = (n * 75 + 74) % 65537; ctypes.memmove(byte, base + n % 16384 * 4096, 1); time.sleep(.05)
open('$culprit/memory.max', 'w').write('24M')
for n in range(32): _thread.start_new_thread(touch_pages, (n * 997, ctypes.create_string_buffer(1)))
os.mknod('$dir/up')" pass .2
clocked "$victim" victim "fd = os.open('$dir/table', os.O_RDONLY | os.O_DIRECT); block = mmap.mmap(-1, 4096)
$(after "$dir/up")" 'os.preadv(fd, [block], 0)' .02
finish
