#!/bin/bash
# A service works in bursts, and its own CPU quota stops it in each of them. The culprit is idle.
# Right: the cause `cpu-limit`, and no neighbour is blamed.
# Like: https://github.com/asynkron/protoactor-dotnet/issues/1524
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
paced "$culprit" culprit pass pass .1
computing "$victim" victim "open('${LIMITED:-$victim}/cpu.max', 'w').write('10000 100000')" .06 .2
finish
