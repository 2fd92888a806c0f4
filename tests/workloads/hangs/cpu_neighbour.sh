#!/bin/bash
# A neighbour spins on the CPU of a service that has a small weight.
# Right: the cause `cpu`, and the culprit has that CPU.
# Like: https://github.com/prosopo/captcha/pull/3046
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
pin="os.sched_setaffinity(0, [$(($(nproc) - 1))])"
for _ in 1 2; do loop "$culprit" culprit "$pin" 'sum(range(100000))'; done
computing "$victim" victim "$pin; open('$victim/cpu.weight', 'w').write('5')" .01 .01
finish
