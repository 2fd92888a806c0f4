"""Debian's kernels, unpacked into the cache and never installed."""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab import arm64_root
from lab.debian import Apt
from lab.paths import cached

# For each kernel: its package, and the Debian suite that has it. None means this machine's suite.
PACKAGES = {
    "6.1": ("linux-image-amd64", None),
    "6.12": ("linux-image-6.12-amd64", None),
    "7.3": ("linux-image-amd64", "trixie-backports"),
    "7.3.4": ("linux-image-7.3.4+deb13-amd64", "trixie-backports"),
    "6.1-rt": ("linux-image-rt-amd64", None),
    "6.1-arm64": ("linux-image-arm64", None),
    "7.3-arm64-16k": ("linux-image-arm64-16k", "trixie-backports"),
}
SUPPORTED = ("6.1", "6.12", "7.3")
ARM64 = ("6.1-arm64", "7.3-arm64-16k")
# This kernel holds kernfs_rwsem while it copies the names of a cgroupfs directory to user space, so
# a page fault in one reader can hang all of cgroupfs. Linux 7.3.8 has fixed that.
FAULTS_UNDER_KERNFS_RWSEM = "7.3.4"


@dataclass(frozen=True)
class Kernel:
    name: str
    release: str
    root: Path

    @staticmethod
    def unpacked_in(root: Path, name: str) -> "Kernel":
        return Kernel(name, _release(root), root)

    @property
    def is_arm64(self) -> bool:
        return self.name in ARM64

    @property
    def lists_data(self) -> bool:
        """Whether kallsyms lists variables (CONFIG_KALLSYMS_ALL), and so names global locks."""
        return self.name != "6.1-arm64"

    @property
    def user_space(self) -> Path:
        return arm64_root.fetch() if self.is_arm64 else Path("/")

    @property
    def image(self) -> Path:
        return next(path for path in self.root.rglob("vmlinuz*") if path.is_file())

    @property
    def modules(self) -> Path:
        return self.root / "lib" / "modules" / self.release

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in re.findall(r"\d+", self.release)[:3])


def _kernel_packages(apt: Apt, package: str) -> set[str]:
    """A package and those of its dependencies that hold a kernel or its modules."""
    parts = re.findall(r"Depends: (linux-(?:image|binary|modules|base)-\d\S+)",
                       apt.dependencies(package))
    return {package}.union(*(_kernel_packages(apt, part) for part in parts))


def _unpack(name: str, root: Path) -> None:
    package, suite = PACKAGES[name]
    print(f"fetching Linux {name}", flush=True)
    apt = Apt(root, suite, "arm64" if name in ARM64 else "amd64")
    apt.download(*_kernel_packages(apt, package))
    apt.unpack()
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    subprocess.run(["/sbin/depmod", "-b", root, _release(root)], check=True)


def _release(root: Path) -> str:
    return next((root / "lib" / "modules").iterdir()).name


def fetch(name: str) -> Kernel:
    return Kernel.unpacked_in(cached(f"linux-{name}", lambda folder: _unpack(name, folder)), name)
