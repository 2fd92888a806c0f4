#!/bin/bash
# One thread of the culprit is throttled by memory.high while it holds mmap_lock for reading, and
# another queues to write. The victim acts as ps does: it reads the culprit's /proc/PID/cmdline, and
# so hangs behind those two.
# The agent should report `mm_struct.mmap_lock`, held by the culprit, whose own cause should be
# `memory-limit`.
# Source: https://github.com/moby/moby/issues/15204
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
dir=$(mktemp -d); high=$(< "$culprit/memory.high") swap=$(< "$culprit/memory.swap.max")
trap 'echo "$high" > "$culprit/memory.high"; echo "$swap" > "$culprit/memory.swap.max"; rm -r "$dir"' EXIT
echo 0 > "$culprit/memory.swap.max"
# The main thread holds mmap_lock for reading while it faults in far more memory than its limit (23
# is MADV_POPULATE_WRITE). The other thread calls mprotect(), which needs that lock for writing.
paced "$culprit" culprit "import _thread, mmap
heap, page = mmap.mmap(-1, 16 << 20, mmap.MAP_PRIVATE), mmap.mmap(-1, 4096, mmap.MAP_PRIVATE); heap.madvise(mmap.MADV_NOHUGEPAGE)
at = lambda memory: ctypes.byref(ctypes.c_char.from_buffer(memory))
def writer():
    while True: libc.mprotect(at(page), 4096, 3); time.sleep(.02)
_thread.start_new_thread(writer, ()); time.sleep(.1); open('$culprit/memory.high', 'w').write('12M'); os.symlink('/proc/%d' % os.getpid(), '$dir/up')" \
    'libc.madvise(at(heap), len(heap), 23); heap.madvise(mmap.MADV_DONTNEED)' .1
clocked "$victim" victim "[time.sleep(.02) for _ in range(500) if not os.path.exists('$dir/up')]
fd = os.open('$dir/up/cmdline', os.O_RDONLY); line = ctypes.create_string_buffer(256)" 'libc.pread(fd, line, 256, ctypes.c_long())' .02
for _ in {1..100}; do [[ -e $dir/up ]] || sleep .1; done; sleep "$secs"; echo "$high" > "$culprit/memory.high"
finish
