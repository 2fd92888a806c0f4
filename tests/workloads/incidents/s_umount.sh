#!/bin/bash
# One container keeps remounting a shared file system, which a neighbour is trying to sync.
# The victim should wait on its super_block.s_umount.
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/loop.bash"
dir=$(mktemp -d); mount -t tmpfs scratch "$dir"; trap 'umount "$dir"; rmdir "$dir"' EXIT
libc="import ctypes; libc = ctypes.CDLL(None); fd = os.open('$dir', os.O_RDONLY)"
for _ in 1 2; do loop "$culprit" culprit "$libc" "libc.mount(None, b'$dir', None, 32, None)"; done # MS_REMOUNT
loop "$victim" victim "$libc" 'libc.syncfs(fd); time.sleep(.001)'
finish
