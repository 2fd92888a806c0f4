#!/busybox sh
# shellcheck shell=dash
# The guest's first process. It mounts the host's root read-only with a writable overlay on top, and
# then starts serve.sh, which runs the tests' scripts.
set -e
/busybox mkdir -p /bin /host /rw /new
/busybox --install -s /bin
find /modules -type f | sort | xargs -rn1 insmod

share() { mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"; }
share root /host ro,cache=loose
mount -t tmpfs rw /rw
tar -xf /hot.tar -C /rw
mkdir /rw/work
mount -t overlay -o lowerdir=/host,upperdir=/rw/upper,workdir=/rw/work root /new

mount --bind /rw/python /new/usr/lib/python3.11
mkdir -p /new/lab /new/usr/lib/modules
share lab /new/lab cache=none
share modules /new/usr/lib/modules ro,cache=loose
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t devtmpfs dev /new/dev
mkdir /new/dev/pts /new/dev/shm
mount -t devpts pts /new/dev/pts
for folder in tmp run dev/shm; do mount -t tmpfs tmp "/new/$folder"; done
ln -s /proc/self/fd /new/dev/fd
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
echo '+cpu +memory +pids' > /new/sys/fs/cgroup/cgroup.subtree_control
# The kernel patches the scheduler's code when the first CPU quota is set and when the last one is
# removed, and a busy guest can crash if QEMU gets that wrong. One quota that stays for the guest's
# whole life keeps the tests' own quotas from causing any patching.
mkdir /new/sys/fs/cgroup/lasting-quota
echo 100000 > /new/sys/fs/cgroup/lasting-quota/cpu.max
hostname guest
ip link set lo up
exec switch_root /new /bin/bash /lab/serve.sh
