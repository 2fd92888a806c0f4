#!/bin/bash
# The victim works in bursts, and its own CPU quota stops it in each of them. The cgroup $culprit is
# only an idle neighbour here.
# The agent should report the cause `cpu-limit`, and blame no neighbour.
# Like: https://github.com/asynkron/protoactor-dotnet/issues/1524
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
paced "$culprit" culprit pass pass .1
computing "$victim" victim "open('${LIMITED:-$victim}/cpu.max', 'w').write('10000 100000')" .06 .2
finish
