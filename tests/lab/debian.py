"""Debian's packages, of any suite, unpacked into a folder and never installed."""
import shutil
import subprocess
from pathlib import Path

from lab.paths import cached


def _output(*command: str, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def mirror() -> str:
    return _output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]


class Apt:
    """A private apt that downloads packages into `root`, from the mirror that this machine uses.

    It fetches its own package lists and treats no package as installed, so that it downloads every
    dependency. If `suite` is None, it uses this machine's own sources.
    """

    def __init__(self, root: Path, suite: str | None, architecture: str = "amd64"):
        self._root = root
        self._folder = folder = root / "downloads"
        for part in ("lists", "archives"):
            (folder / part / "partial").mkdir(parents=True)
        self._options = [f"-oDir::State::lists={folder}/lists", f"-oDir::Cache={folder}",
                         "-oDir::State::status=/dev/null", "-oAPT::Sandbox::User=root",
                         "-oDebug::NoLocking=1", f"-oAPT::Architecture={architecture}",
                         f"-oAPT::Architectures={architecture}"]
        if suite:
            keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
            (folder / "sources.list").write_text(f"deb [signed-by={keys}] {mirror()} {suite} main")
            self._options += [f"-oDir::Etc::sourcelist={folder}/sources.list",
                              "-oDir::Etc::sourceparts=-"]
        self._get("update")

    def _get(self, *arguments: str) -> None:
        _output("apt-get", *self._options, "-qq", *arguments, cwd=self._folder)

    def dependencies(self, package: str) -> str:
        return _output("apt-cache", *self._options, "depends", "--important", package)

    def download(self, *packages: str) -> None:
        self._get("download", *packages)

    def download_with_dependencies(self, *packages: str) -> None:
        self._get("install", "--download-only", "--no-install-recommends", *packages)

    def unpack(self) -> None:
        for archive in self._folder.rglob("*.deb"):
            _output("dpkg", "-x", str(archive), str(self._root))
        shutil.rmtree(self._folder)


def unpacked_package(package: str) -> Path:
    """Unpacks a Debian 13 package and its dependencies into the cache, and returns their /usr."""
    def unpack(root: Path) -> None:
        print(f"fetching {package}", flush=True)
        apt = Apt(root, "trixie")
        apt.download_with_dependencies(package)
        apt.unpack()
    return cached(package, unpack) / "usr"


def unpacked_program(package: str, program: str) -> list[str]:
    """The command that runs a program of Debian 13 with its own libraries."""
    usr = unpacked_package(package)
    libraries = usr / "lib" / "x86_64-linux-gnu"
    return [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries),
            f"{usr}/bin/{program}"]
