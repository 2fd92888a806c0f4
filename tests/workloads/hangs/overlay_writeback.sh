#!/bin/bash
# Unmounting a container's overlay syncs the whole file system, a neighbour's dirty pages included.
# The agent should report the causes `writeback`, `page` and `journal`, and name the neighbour
# ($culprit) as the suspect, with the basis `writes`.
# Source: https://github.com/moby/moby/issues/47630
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk rw; mkdir "$dir"/{lower,upper,work,rootfs}; modprobe overlay
dd if=/dev/zero of="$dir/volume" bs=1M count=20 oflag=direct status=none
# The neighbour dirties pages that lie far apart, so that each takes a disk request of its own.
paced "$culprit" culprit "fd = os.open('$dir/volume', os.O_WRONLY)" "[os.pwrite(fd, bytes(4096), n << 16) for n in range(300)]" .2
clocked "$victim" victim "layers = b'lowerdir=$dir/lower,upperdir=$dir/upper,workdir=$dir/work'" \
    "assert not libc.mount(b'overlay', b'$dir/rootfs', b'overlay', 0, layers); assert not libc.umount(b'$dir/rootfs')" .2
finish
