#!/busybox sh
# shellcheck shell=dash
# The systemd guest's first process: mounts its disk and shared folders, then starts systemd.
set -e
/busybox mkdir -p /bin /dev /lib/modules /new
/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done

share() { mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"; }
share modules /lib/modules ro,cache=loose
modprobe -q crc32c_generic || true # built into newer kernels
modprobe -a virtio_blk ext4
mount -t devtmpfs dev /dev
mount -t ext4 -o noinit_itable /dev/vda /new
mount -o move /lib/modules /new/usr/lib/modules
share lab /new/lab cache=none
exec switch_root /new /sbin/init
