"""The referee: a kernel with lockdep, lock statistics and KASAN, built from Debian's source."""
import hashlib
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from lab.debian import Apt, unpacked_program
from lab.kernels import Kernel
from lab.paths import cached

CONFIG = Path(__file__).with_name("kernel.config")
# The Debian suite that has each version's source package. None means this machine's suite.
SUITES = {"6.1": None, "6.12": None, "7.3": "trixie-backports"}


def _unpack_source(version: str, folder: Path) -> Path:
    apt = Apt(folder, SUITES[version])
    apt.download(f"linux-source-{version}")
    apt.unpack()
    subprocess.run(["tar", "-xf", f"usr/src/linux-source-{version}.tar.xz"], cwd=folder, check=True)
    return folder / f"linux-source-{version}"


def _newer_pahole(folder: Path) -> Path:
    """Writes a script that runs Debian 13's pahole, since Linux 7.3 refuses Debian 12's.

    The kernel's build needs the path of one program, and this pahole needs a whole command line.
    """
    script = folder / "pahole"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(unpacked_program("pahole", "pahole"))} "$@"\n')
    script.chmod(0o755)
    return script


def _check_options(config: Path) -> None:
    wanted = re.findall(r"^CONFIG_.*", CONFIG.read_text(), re.MULTILINE)
    if lost := sorted(set(wanted) - set(config.read_text().splitlines())):
        raise RuntimeError(f"the kernel's build dropped these options: {', '.join(lost)}")


def _build(version: str, root: Path) -> None:
    print(f"building the referee from Linux {version}, which takes minutes", flush=True)
    work = root / "work"
    source = _unpack_source(version, work)
    make = ["make", "-s", "-C", str(source), f"PAHOLE={_newer_pahole(work)}"]
    subprocess.run([*make, f"KCONFIG_ALLCONFIG={CONFIG}", "allnoconfig"], check=True)
    _check_options(source / ".config")
    subprocess.run([*make, f"-j{os.environ.get('JOBS', os.cpu_count())}", "bzImage"], check=True)
    release = (source / "include" / "config" / "kernel.release").read_text().strip()
    modules = root / "lib" / "modules" / release
    modules.mkdir(parents=True)
    (modules / "modules.order").touch()
    for name in ("modules.builtin", "modules.builtin.modinfo"):
        shutil.copy(source / name, modules)
    subprocess.run(["/sbin/depmod", "-b", root, release], check=True)
    shutil.copy(source / "arch" / "x86" / "boot" / "bzImage", root / "vmlinuz")
    shutil.rmtree(work)


def fetch(version: str) -> Kernel:
    options = hashlib.sha256("".join(re.findall(r"^CONFIG_.*", CONFIG.read_text(), re.MULTILINE))
                             .encode()).hexdigest()[:8]
    root = cached(f"referee-{version}-{options}", lambda folder: _build(version, folder))
    return Kernel.unpacked_in(root, version)
