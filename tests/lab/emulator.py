"""QEMU from Debian 13, with its own libraries.

A guest's kernel patches its own code to switch a tracepoint on. Debian 12's QEMU sometimes lets
another emulated CPU go on running the old code, and the guest then crashes or hangs, with or
without BPF. Debian 13's QEMU has that fault less often.
"""
from lab.debian import unpacked_package, unpacked_program


def command(is_arm64: bool) -> list[str]:
    """The start of QEMU's command line, with the options that choose the emulated hardware."""
    package = "qemu-system-arm" if is_arm64 else "qemu-system-x86"
    usr = unpacked_package(package)
    if is_arm64:
        return [*unpacked_program(package, "qemu-system-aarch64"), "-L", f"{usr}/share/qemu",
                "-M", "virt", "-cpu", "neoverse-n1"]
    # A kernel that detects a hypervisor uses another kind of spinlock, whose waits do not reach the
    # lock tracepoints. So `-hypervisor` hides the hypervisor from the guest.
    return [*unpacked_program(package, "qemu-system-x86_64"), "-L", f"{usr}/share/qemu",
            "-L", f"{usr}/share/seabios", "-cpu", "max,-hypervisor"]
