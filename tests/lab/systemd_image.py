"""A Debian 12 disk with systemd and container runtimes, and a kubelet to go with it."""
import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import Sequence

from lab.debian import mirror
from lab.paths import cached

PLAIN_HOST = ("systemd-sysv", "udev", "dbus", "kmod", "procps", "rpm")
CONTAINER_HOST = """
    systemd-sysv udev dbus dbus-user-session libpam-systemd kmod apparmor iptables
    docker.io containerd podman crun catatonit uidmap systemd-container lxc
    busybox-static curl iproute2 procps rpm socat
    postgresql nginx-light redis-server default-jdk-headless caddy
""".split()

JOB_SERVER = """\
[Service]
ExecStart=/bin/bash /lab/serve.sh
IgnoreSIGPIPE=no
TasksMax=infinity
"""

# This script runs in a chroot while the disk is built. It disables the services that would start at
# boot, to keep the boot short, so each test starts the daemons that it needs.
SET_UP = f"""
echo guest > /etc/hostname
echo '127.0.0.1 localhost guest' > /etc/hosts
mkdir -p /lab /usr/lib/modules /etc/docker /etc/systemd/system.conf.d
echo '{{"bridge": "none", "iptables": false}}' > /etc/docker/daemon.json
printf '[Manager]\\nDefaultTimeoutStartSec=600\\n' > /etc/systemd/system.conf.d/slow.conf
useradd --create-home --uid 1000 alice
echo '{JOB_SERVER}' > /etc/systemd/system/lab.service
rm -r /etc/systemd/system/*.wants
systemctl add-wants multi-user.target lab.service
systemctl mask getty.target serial-getty@ttyS0.service systemd-udev-trigger.service
"""


def _as_root(*command: object) -> None:
    subprocess.run([*(["sudo"] if os.geteuid() else []), *map(str, command)], check=True)


def _build(folder: Path, packages: Sequence[str]) -> None:
    print("building the systemd guest's disk", flush=True)
    root, image = folder / "root", folder / "disk.ext4"
    _as_root("mmdebstrap", "--quiet", "--variant=apt", f"--include={','.join(packages)}",
             "bookworm", root, mirror())
    _as_root("chroot", root, "sh", "-ec", SET_UP)
    image.touch()
    _as_root("/sbin/mke2fs", "-q", "-t", "ext4", "-d", root, image, "6G")
    _as_root("rm", "-r", "--one-file-system", root)


def disk(packages: Sequence[str]) -> Path:
    recipe = hashlib.sha256(f"{packages}{SET_UP}".encode()).hexdigest()[:8]
    return cached(f"systemd-{recipe}", lambda folder: _build(folder, packages)) / "disk.ext4"


def _install_kubelet(folder: Path) -> None:
    print("fetching the kubelet from conda-forge", flush=True)
    subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", folder / "env",
                    "--override-channels", "--channel", "conda-forge", "kubernetes-node"],
                   check=True)
    shutil.copy(folder / "env" / "bin" / "kubelet", folder)
    shutil.rmtree(folder / "env")


def kubelet() -> Path:
    """Debian has no kubelet, so this needs `micromamba` on the PATH."""
    return cached("kubelet", _install_kubelet) / "kubelet"
