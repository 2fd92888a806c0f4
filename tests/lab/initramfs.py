"""Builds a busybox initramfs whose init.sh mounts the host's root and then starts serve.sh."""
import lzma
import shutil
import subprocess
from pathlib import Path

from lab.kernels import Kernel

MODULES = ["virtio_pci", "9pnet_virtio", "9p", "overlay"]


def _module_files(kernel: Kernel) -> list[Path]:
    plan = subprocess.check_output(
        ["/sbin/modprobe", "-d", kernel.root, "-S", kernel.release, "--show-depends", "-a",
         *MODULES, *(["virtio_console"] if kernel.is_arm64 else [])], text=True)
    files = [line.split()[1] for line in plan.splitlines() if line.startswith("insmod")]
    return [Path(file) for file in dict.fromkeys(files)]


def build(kernel: Kernel, folder: Path, *files: Path) -> Path:
    tree = folder / "initramfs"
    (tree / "modules").mkdir(parents=True)
    for file in (kernel.user_space / "bin/busybox", *files):
        shutil.copy(file, tree)
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")
    for order, module in enumerate(_module_files(kernel)):
        content = module.read_bytes()
        (tree / "modules" / f"{order:02}.ko").write_bytes(
            lzma.decompress(content) if module.suffix == ".xz" else content)
    archive = folder / "initramfs.cpio"
    subprocess.run(f"find . | cpio --quiet -o -H newc > '{archive}'", shell=True, cwd=tree,
                   check=True)
    return archive
