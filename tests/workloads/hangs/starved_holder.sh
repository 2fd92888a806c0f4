#!/bin/bash
# The third lists a big shared directory. It has the least weight, and the culprit spins on its CPU.
# Right: the victim waits on that directory's lock, the third is a fellow victim, and the root cause
# is the culprit, which has the third's CPU.
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
third=${4:?} dir=$(mktemp -d); mount -t tmpfs scratch "$dir"; trap 'umount "$dir"; rmdir "$dir"' EXIT
(cd "$dir"; seq 5000 | xargs touch)
pin="os.sched_setaffinity(0, [$(($(nproc) - 1))])"
for _ in 1 2; do loop "$culprit" culprit "$pin" 'sum(range(100000))'; done
loop "$third" third "import ctypes; getdents = ctypes.CDLL(None).getdents64; buf = bytes(32768)
fd = os.open('$dir', os.O_RDONLY); $pin; open('$third/cpu.weight', 'w').write('1')" \
  'getdents(fd, buf, len(buf)) > 0 or os.lseek(fd, 0, 0)'
loop "$victim" victim "f = '$dir/new'; os.sched_setaffinity(0, [0])" 'os.mknod(f); os.unlink(f); time.sleep(.002)'
finish
