"""Debian's kernels, unpacked into the cache and never installed."""
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab.paths import cached

# The meta-package and, where it is not the system's own, the suite that has it.
PACKAGES = {
    "6.1": ("linux-image-amd64", None),
    "6.12": ("linux-image-6.12-amd64", None),
    "7.3": ("linux-image-amd64", "trixie-backports"),
    "6.1-rt": ("linux-image-rt-amd64", None),
}
SUPPORTED = ["6.1", "6.12", "7.3"]


@dataclass(frozen=True)
class Kernel:
    name: str
    release: str
    root: Path

    @property
    def image(self) -> Path:
        return next(path for path in self.root.rglob("vmlinuz*") if path.is_file())

    @property
    def modules(self) -> Path:
        return self.root / "lib" / "modules" / self.release

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in re.findall(r"\d+", self.release)[:2])


def _output(*command: str, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def _private_apt(folder: Path, suite: str | None) -> list[str]:
    """Options for an apt with fresh lists of its own, on the mirror that the system uses."""
    (folder / "lists" / "partial").mkdir(parents=True)
    options = [f"-oDir::State::lists={folder}/lists", f"-oDir::Cache={folder}",
               "-oAPT::Sandbox::User=root"]
    if suite:
        mirror = debian_mirror()
        (folder / "sources.list").write_text(
            f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} {suite} main")
        options += [f"-oDir::Etc::sourcelist={folder}/sources.list", "-oDir::Etc::sourceparts=-"]
    _output("apt-get", *options, "-qq", "update")
    return options


def debian_mirror() -> str:
    return _output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]


def _kernel_packages(apt: list[str], package: str) -> set[str]:
    """A package and those of its dependencies that hold a kernel or its modules."""
    depends = _output("apt-cache", *apt, "depends", "--important", package)
    parts = re.findall(r"Depends: (linux-(?:image|binary|modules|base)-\d\S+)", depends)
    return {package}.union(*(_kernel_packages(apt, part) for part in parts))


def _unpack(name: str, root: Path) -> None:
    package, suite = PACKAGES[name]
    print(f"fetching Linux {name}", flush=True)
    downloads = root / "downloads"
    apt = _private_apt(downloads, suite)
    _output("apt-get", *apt, "-qq", "download", *_kernel_packages(apt, package), cwd=downloads)
    for archive in downloads.glob("*.deb"):
        _output("dpkg", "-x", str(archive), str(root))
    shutil.rmtree(downloads)
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    _output("/sbin/depmod", "-b", str(root), _release(root))


def _release(root: Path) -> str:
    return next((root / "lib" / "modules").iterdir()).name


def fetch(name: str) -> Kernel:
    root = cached(f"linux-{name}", lambda folder: _unpack(name, folder))
    return Kernel(name, _release(root), root)
