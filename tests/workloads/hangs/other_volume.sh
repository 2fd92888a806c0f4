#!/bin/bash
# The culprit writes in bulk to one logical volume, and the victim syncs its writes on another
# volume of the same disk.
# The agent should name the culprit as the suspect, though the two share no file system.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
modprobe -a virtio_blk dm_mod ext4 crc32c_generic 2> /dev/null || true
dir=$(mktemp -d); export DM_DISABLE_UDEV=1
trap 'umount "$dir"/*; dmsetup remove volume0 volume1; rm -r "$dir"' EXIT
for n in 0 1; do
  dmsetup create "volume$n" --table "0 524288 linear /dev/vda $((n * 524288))"; mkdir "$dir/$n"
  mkfs.ext4 -qF -b 4096 -N 4096 -E nodiscard,lazy_itable_init,lazy_journal_init "/dev/mapper/volume$n" >&2
  mount -o noinit_itable,noatime "/dev/mapper/volume$n" "$dir/$n"
done
for n in 1 2 3; do
  loop "$culprit" culprit "fd = os.open('$dir/0/dump$n', os.O_WRONLY | os.O_CREAT); data = bytes(1 << 19)" \
    'os.pwrite(fd, data, 0); os.fdatasync(fd)'
done
syncing_service "$victim" "$dir/1"
finish
