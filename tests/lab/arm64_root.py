"""Debian 12's user space for arm64, unpacked into the cache. A guest has it as its root."""
import hashlib
import shutil
import subprocess
from pathlib import Path

from lab.debian import Apt
from lab.paths import cached

PACKAGES = """base-files bash bpftool busybox-static coreutils dash dmsetup e2fsprogs findutils
    grep iproute2 kmod libc-bin libstdc++6 mawk mount numactl procps python3 sed socat
    util-linux xfsprogs""".split()


def _unpack(root: Path) -> None:
    print("fetching a user space for arm64", flush=True)
    apt = Apt(root, None, "arm64")
    apt.download_with_dependencies(*PACKAGES)
    apt.unpack()
    # The packages are unpacked and not installed, so do here what their install scripts would:
    # merge /bin, /sbin and /lib into /usr, and make the files that they would create.
    for name in "bin", "sbin", "lib":
        subprocess.run(["cp", "-a", "--remove-destination", root / name, root / "usr"], check=True)
        shutil.rmtree(root / name)
        (root / name).symlink_to(f"usr/{name}")
    (root / "mnt").mkdir()
    (root / "usr/bin/awk").symlink_to("mawk")
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\n")
    subprocess.run(["/usr/bin/python3", "-m", "compileall", "-qq", "--invalidation-mode",
                    "unchecked-hash", root / "usr/lib/python3.11"], check=True)


def fetch() -> Path:
    return cached(f"arm64-{hashlib.sha256(str(PACKAGES).encode()).hexdigest()[:8]}", _unpack)
