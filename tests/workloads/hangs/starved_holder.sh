#!/bin/bash
# A third cgroup, given as the fourth argument, keeps listing a large directory in which the victim
# creates files. The third has the lowest cpu.weight, and the culprit spins on its CPU, so it is
# preempted while it holds the directory's lock.
# The agent should report that the victim waits for that lock, that the third is a fellow victim,
# and that the culprit is the root cause.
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
