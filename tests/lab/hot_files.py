"""Packs the programs and libraries that guests use most, so that a guest can keep them in RAM.

A guest's root is shared from the host over 9p, where opening a file takes milliseconds.
"""
import functools
import re
import subprocess
import tarfile
from pathlib import Path

PROGRAMS = ["bash", "cat", "dd", "dirname", "grep", "ip", "ls", "mkdir", "mktemp", "mount",
            "python3", "rm", "rmdir", "sleep", "stat", "taskset", "timeout", "umount", "unshare",
            "yes"]
DATA = ["etc/ld.so.cache", "usr/lib/locale/C.utf8", "usr/lib/*-linux-gnu/ld-linux*",
        "usr/lib/x86_64-linux-gnu/libstdc++.so.6"]
PYTHON_LIBRARY = "usr/lib/python3.11"
UNUSED_PYTHON = re.compile(r"/(config-|test|lib2to3|idlelib|distutils|pydoc|unittest|ensurepip)")


def _needed(file: Path, root: Path) -> set[Path]:
    """The file, and the libraries that it needs in turn."""
    headers = subprocess.check_output(["readelf", "--dynamic", file], text=True)
    machine = "x86_64" if root == Path("/") else "aarch64"
    names = re.findall(r"Shared library: \[(lib.*)\]", headers)
    return {file.resolve()}.union(*(
        _needed(root / f"usr/lib/{machine}-linux-gnu" / name, root) for name in names))


@functools.cache
def _hot_files(root: Path) -> set[Path]:
    others = {file.resolve() for pattern in DATA for file in root.glob(pattern)}
    return others.union(*(_needed(root / "bin" / name, root) for name in PROGRAMS))


def pack(archive: Path, root: Path) -> Path:
    """Writes a tar file with two folders, which init.sh unpacks in the guest.

    `upper` becomes the upper layer of the root's overlay, and `python` is mounted over Python's
    standard library.
    """
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as tar:
        for file in _hot_files(root):
            tar.add(file, f"upper/{file.relative_to(root)}")
        tar.add(root / PYTHON_LIBRARY, "python",
                filter=lambda entry: None if UNUSED_PYTHON.search(entry.name) else entry)
    return archive
