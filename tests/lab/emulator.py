"""QEMU from Debian 13, with its own libraries.

Debian 12's now and then keeps a stale copy of code that another CPU is patching, as a kernel does
to switch a tracepoint on. The guest then crashes or hangs, with or without BPF. Debian 13's does
so more rarely.
"""
from pathlib import Path

from lab.debian import Apt
from lab.paths import cached


def _unpack(root: Path) -> None:
    print("fetching QEMU", flush=True)
    apt = Apt(root, "trixie")
    apt.download_with_dependencies("qemu-system-x86")
    apt.unpack()


def command() -> list[str]:
    usr = cached("qemu", _unpack) / "usr"
    libraries = usr / "lib" / "x86_64-linux-gnu"
    return [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries),
            f"{usr}/bin/qemu-system-x86_64",
            "-L", f"{usr}/share/qemu", "-L", f"{usr}/share/seabios"]
