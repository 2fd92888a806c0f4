#!/bin/bash
# A runtime keeps making mount namespaces, while a neighbour reads its own list of mounts.
# The victim should wait on namespace_sem (a global rwsem).
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/loop.bash"
loop "$culprit" culprit 'import ctypes; unshare = ctypes.CDLL(None).unshare' 'unshare(0x20000)' # CLONE_NEWNS
loop "$victim" victim '' "open('/proc/self/mountinfo').read(); time.sleep(.002)"
finish
