"""A QEMU guest under software emulation that runs shell scripts on request."""
import itertools
import re
import shutil
import socket
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Callable, Sequence, TypeVar

from lab import emulator, hot_files, initramfs
from lab.kernels import Kernel
from lab.paths import WORKLOADS, build_for
from lab.slow_disk import SlowDisk

Value = TypeVar("Value")
PATIENCE_S = 180.0
BOOT_PATIENCE_S = (120, 240, 600)
KERNEL_OPTIONS = "loglevel=5 panic=-1 oops=panic mitigations=off"
CGROUPS = "/sys/fs/cgroup"
KERNEL_COMPLAINT = re.compile(r"BUG:|WARNING:|Oops|Kernel panic|general protection|detected stall")


def wait_for(probe: Callable[[], Value | None], what: str, timeout: float = PATIENCE_S) -> Value:
    """Calls `probe` until it returns a true value, and returns that value."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return value


def _text(file: Path) -> str:
    return file.read_text(errors="backslashreplace") if file.exists() else ""


class Job:
    """A shell script that runs in the guest.

    `signal` goes to the script's shell, so a script must `exec` a program that is to get signals.
    """

    def __init__(self, guest: "Guest", files: Path, script: str):
        self.guest = guest
        self.script = script
        self._files = files

    def _read(self, suffix: str) -> str:
        return _text(self._files.with_suffix(suffix))

    @property
    def stdout(self) -> str:
        return self._read(".out")

    @property
    def stderr(self) -> str:
        return self._read(".err")

    @property
    def pid(self) -> int:
        return int(wait_for(lambda: self._read(".pid"), f"the start of: {self.script}"))

    @property
    def done(self) -> bool:
        self.guest.assert_alive()
        return self._read(".status") != ""

    def signal(self, name: str) -> None:
        self.guest.run(f"kill -{name} {self.pid}")

    def wait(self, timeout: float = PATIENCE_S) -> int:
        wait_for(lambda: self.done, f"the end of: {self.script}", timeout)
        return int(self._read(".status"))

    def result(self, timeout: float = PATIENCE_S) -> str:
        """Waits for the script to end, and returns its standard output. Raises if it failed."""
        status = self.wait(timeout)
        if status != 0:
            raise RuntimeError(f"exit {status} from: {self.script}\n{self.stderr}")
        return self.stdout


class Guest:
    """A QEMU guest that runs for the length of a `with` block.

    The host's folder `shared` appears in the guest as /lab. lockblame and the workload programs are
    on the guest's PATH, and the folders of scripts from tests/workloads are copied to /run/lab.
    """

    def __init__(self, kernel: Kernel, cpus: int = 4, memory_mb: int = 2048,
                 qemu: Sequence[str] = (), append: str = ""):
        self.kernel = kernel
        self.folder = Path(tempfile.mkdtemp(prefix="lockblame-guest-"))
        self.shared = self.folder / "lab"
        self.disk = SlowDisk(self.folder)
        self._options = ["-smp", str(cpus), "-m", str(memory_mb), *qemu]
        self._append = append
        self._numbers = itertools.count()

    def boot_options(self) -> list[str]:
        """QEMU's options for a root file system that ends up running /lab/serve.sh."""
        hot = hot_files.pack(self.folder / "hot.tar", self.kernel.user_space)
        return ["-initrd", str(initramfs.build(self.kernel, self.folder, hot)),
                *self.disk.options(), *self.share("root", self.kernel.user_space, False),
                *self.share("modules", self.kernel.modules.parent, writable=False)]

    @staticmethod
    def share(tag: str, folder: Path, writable: bool) -> list[str]:
        return ["-virtfs", f"local,path={folder},mount_tag={tag},security_model=none,"
                f"multidevs=remap,readonly={'off' if writable else 'on'}"]

    def _fill_shared_folder(self) -> None:
        (self.shared / "jobs").mkdir(parents=True)
        (self.shared / "bin").mkdir()
        for program in ["lockblame", *(source.stem for source in WORKLOADS.glob("*.c*"))]:
            shutil.copy(build_for(self.kernel.is_arm64) / program, self.shared / "bin")
        for scripts in ("hangs", "incidents", "wrong-blame"):
            shutil.copytree(WORKLOADS / scripts, self.shared / scripts)
        shutil.copy(Path(__file__).with_name("serve.sh"), self.shared)

    def __enter__(self) -> "Guest":
        self._fill_shared_folder()
        control = self.folder / "control"
        is_arm64 = self.kernel.is_arm64
        # The guest reads job numbers from a second port. QEMU's arm64 machine has only one serial
        # port that every kernel supports, so there the second port is a virtio console.
        second_port = (["-device", "virtio-serial-pci", "-device", "virtconsole,chardev=control"]
                       if is_arm64 else ["-serial", "chardev:control"])
        console = "ttyAMA0" if is_arm64 else "ttyS0"
        command = [
            *emulator.command(is_arm64), "-accel", "tcg,thread=multi",
            "-nodefaults", "-display", "none", "-no-reboot", "-kernel", str(self.kernel.image),
            "-append", f"console={console} {KERNEL_OPTIONS} {self._append}",
            "-serial", f"file:{self.folder}/console",
            "-chardev", f"socket,id=control,path={control},server=on,wait=off", *second_port,
            *self.share("lab", self.shared, writable=True), *self.boot_options(), *self._options]
        self._control = socket.socket(socket.AF_UNIX)
        try:
            self._boot(command)
            self._control.connect(str(control))
        except BaseException:
            self.__exit__()
            raise
        return self

    def _boot(self, command: list[str]) -> None:
        """Starts QEMU, and tries again with a longer timeout if the guest does not boot.

        Sometimes the kernel hangs or QEMU aborts during the boot, before any of lockblame has run.
        """
        for seconds in BOOT_PATIENCE_S:
            self._qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL)
            try:
                wait_for(self._booted, "the boot", seconds)
                return
            except (TimeoutError, RuntimeError):
                self._qemu.kill()
                self._qemu.wait()
                (self.shared / "ready").unlink(missing_ok=True)
                warnings.warn(f"Linux {self.kernel.name} did not boot, given {seconds} s")
        raise TimeoutError(f"Linux {self.kernel.name} does not boot:\n{self.console[-4000:]}")

    def __exit__(self, *_: object) -> None:
        self._control.close()
        self._qemu.kill()
        self._qemu.wait()
        shutil.rmtree(self.folder)

    def _booted(self) -> bool:
        self.assert_alive()
        return (self.shared / "ready").exists()

    @property
    def console(self) -> str:
        return _text(self.folder / "console")

    def assert_alive(self) -> None:
        if self._qemu.poll() is not None:
            raise RuntimeError(f"the guest died:\n{self.console[-4000:]}")

    def start(self, script: str) -> Job:
        number = next(self._numbers)
        files = self.shared / "jobs" / str(number)
        files.with_suffix(".sh").write_text(f"echo $$ > /lab/jobs/{number}.pid\n{script}\n")
        self.assert_alive()
        self._control.sendall(f"{number}\n".encode())
        return Job(self, files, script)

    def run(self, script: str, timeout: float = PATIENCE_S) -> str:
        """Runs a script under `bash -eu -o pipefail` and gives its standard output."""
        return self.start(script).result(timeout)

    def cgroup(self, name: str) -> "Cgroup":
        """A new cgroup at the root, with a number after its name so that tests never share one."""
        return Cgroup(self, f"/{name}{next(self._numbers)}")


class Cgroup:
    """A cgroup made in the guest. `str()` gives its directory under /sys/fs/cgroup."""

    def __init__(self, guest: Guest, path: str):
        self.guest = guest
        self.path = path
        self.id = guest.run(f"mkdir '{self}'; stat -c %i '{self}'").strip()

    def __str__(self) -> str:
        return CGROUPS + self.path

    def child(self, name: str) -> "Cgroup":
        return Cgroup(self.guest, f"{self.path}/{name}")
