#!/bin/bash
# Sandboxes ($culprit) keep making and dropping network namespaces. The victim's own unshare()
# queues behind them, and behind the kernel worker that destroys namespaces.
# The agent should report waits for the network's locks, held by the culprit or the kernel, and the
# causes `rcu` or `work`. It should blame almost none of the time on the victim itself.
# Source: https://github.com/quark-zju/lrun/issues/32
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
# The kernel destroys namespaces later, in a worker: wait for it.
trap 'for _ in {1..30}; do sleep .3; grep -qs +netns /proc/[0-9]*/comm || break; done' EXIT
fresh='assert not libc.unshare(0x40000000)' # CLONE_NEWNET; this also drops the previous namespace
for _ in 1 2 3; do
    paced "$culprit" culprit '' "$fresh" 0
done
clocked "$victim" victim "${VICTIM_SETUP:-}" "$fresh" .05
finish
