#!/bin/bash
# A container with hundreds of mappings of a shared file keeps punching holes in it, which walks
# them all, while a neighbour maps the same file.
# The victim should wait on that file's address_space.i_mmap_rwsem.
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/loop.bash"
dir=$(mktemp -d); trap 'rm -r "$dir"' EXIT
head -c 65536 /dev/zero > "$dir/shared.db"
open="fd = os.open('$dir/shared.db', os.O_RDWR)"
loop "$culprit" culprit "$open; views = [mmap.mmap(fd, 0) for _ in range(900)]" \
    'views[0].madvise(mmap.MADV_REMOVE)'
loop "$victim" victim "$open" 'mmap.mmap(fd, 0).close(); time.sleep(.001)'
finish
