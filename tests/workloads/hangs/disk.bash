# shellcheck shell=bash
# Helpers for the scripts that need the guest's slow disk, /dev/vda. They format that disk.
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"

# mount_disk OPTIONS: makes a new ext4 on the slow disk, and mounts it on a new folder, $dir.
mount_disk() {
  modprobe -a virtio_blk ext4 crc32c_generic 2> /dev/null || true
  dir=$(mktemp -d); trap 'umount -R "$dir"; rmdir "$dir"' EXIT
  mkfs.ext4 -qF -b 4096 -N 4096 -E nodiscard,lazy_itable_init,lazy_journal_init /dev/vda 512M >&2
  mount -o "noinit_itable,$1" /dev/vda "$dir"
  # mkfs and mount have just read from the disk in the root cgroup. The agent counts recent reads
  # with a half-life of 0.5 s, so wait until those no longer make the root cgroup a suspect.
  sleep 3
}

# limit_io CGROUP LIMITS: sets the cgroup's io.max for the slow disk.
# For example: limit_io "$victim" wiops=2
limit_io() {
  echo +io > /sys/fs/cgroup/cgroup.subtree_control
  echo "$(< /sys/block/vda/dev) $2" > "$1/io.max"
}

# syncing_service CGROUP FOLDER [SETUP]: starts a service that syncs each small write, as Redis does
# with `appendfsync always`.
syncing_service() {
  clocked "$1" victim "fd = os.open('$2/journal', os.O_WRONLY | os.O_CREAT); ${3:-pass}" \
    'os.write(fd, bytes(2000)); os.fdatasync(fd)' .01
}
