#!/bin/bash
# The culprit spins on the one CPU that the victim may use, and the victim has a small cpu.weight.
# The agent should report the cause `cpu`, and name the culprit as the workload that had that CPU.
# Like: https://github.com/prosopo/captcha/pull/3046
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
pin="os.sched_setaffinity(0, [$(($(nproc) - 1))])"
for _ in 1 2; do loop "$culprit" culprit "$pin" 'sum(range(100000))'; done
computing "$victim" victim "$pin; open('$victim/cpu.weight', 'w').write('5')" .01 .01
finish
