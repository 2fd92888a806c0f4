#!/bin/bash
# A writer is throttled by its own memory.high while it holds a shared file's lock.
# The agent should report that the victim waits for `inode.i_rwsem`, which the writer ($culprit)
# holds. The holder's state should be `reclaim`, and its own cause `memory-limit`.
# Source: https://github.com/kubernetes/enhancements/pull/4243
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
dir=$(mktemp -d); mount -t tmpfs scratch "$dir"; high=$(< "$culprit/memory.high") swap=$(< "$culprit/memory.swap.max")
trap 'echo "$high" > "$culprit/memory.high"; echo "$swap" > "$culprit/memory.swap.max"; umount "$dir"; rmdir "$dir"' EXIT
echo 0 > "$culprit/memory.swap.max"; log="fd = os.open('$dir/log', os.O_WRONLY | os.O_CREAT | os.O_APPEND)"
# The writer sets its memory.high only after Python has started, and then goes far past it in one
# write. The kernel throttles that write until this script lifts the limit again.
paced "$culprit" culprit "$log; dump = bytes(16 << 20); open('$culprit/memory.high', 'w').write('12M'); os.mknod('$dir/up')" \
    'os.write(fd, dump); os.ftruncate(fd, 0)' .1
clocked "$victim" victim "$log; [time.sleep(.02) for _ in range(500) if not os.path.exists('$dir/up')]" "os.write(fd, b'line')" .02
for _ in {1..100}; do [[ -e $dir/up ]] || sleep .1; done; sleep "$secs"; echo "$high" > "$culprit/memory.high"
finish
