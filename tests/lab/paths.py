"""The project's folders, and the cache in which the tests keep what they download."""
import fcntl
import os
import shutil
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
LOCKBLAME = BUILD / "lockblame"
WORKLOADS = ROOT / "tests" / "workloads"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lockblame"


def build_for(is_arm64: bool) -> Path:
    return BUILD / "arm64" if is_arm64 else BUILD


def package_file(ending: str, is_arm64: bool = False) -> Path:
    """The package of this kind, such as "deb", that was built last."""
    return max(build_for(is_arm64).glob(f"lockblame*.{ending}"),
               key=lambda file: file.stat().st_mtime)


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The cache folder `name`, filled by `make` on first use. A failed attempt leaves nothing."""
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = CACHE / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            make(partial)
            partial.rename(folder)
    return folder
