"""QEMU from Debian 13, with its own libraries.

Debian 12's now and then keeps a stale copy of code that another CPU is patching, as a kernel does
to switch a tracepoint on. The guest then crashes or hangs, with or without BPF. Debian 13's does
so more rarely.
"""
from lab.debian import unpacked_package, unpacked_program


def command(is_arm64: bool) -> list[str]:
    """With the machine and the processor."""
    package = "qemu-system-arm" if is_arm64 else "qemu-system-x86"
    usr = unpacked_package(package)
    if is_arm64:
        return [*unpacked_program(package, "qemu-system-aarch64"), "-L", f"{usr}/share/qemu",
                "-M", "virt", "-cpu", "neoverse-n1"]
    # Hiding the hypervisor gives native spinlocks: otherwise their waits are not traced.
    return [*unpacked_program(package, "qemu-system-x86_64"), "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios", "-cpu", "max,-hypervisor"]
