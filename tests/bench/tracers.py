"""The tracers that the benchmark runs in turn."""
import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Iterator

from bench.measure import BPFTOOL
from lab.paths import LOCKBLAME

STARTS: defaultdict[str, list[float]] = defaultdict(list)
KERNEL_BTF = Path("/sys/kernel/btf/vmlinux")


@dataclass
class Tracer:
    name: str
    command: list[str]
    whole: bool = True  # if False, measure only the probes' time per wait, and not throughput
    silent: bool = False  # if False, the tracer prints a line when its probes are attached

    def _has_started(self, output: IO[bytes]) -> bool:
        if not self.silent:
            return output.tell() > 0
        attached = b"contention_end" in subprocess.check_output([BPFTOOL, "link", "show"])
        time.sleep(0.2)  # perf enables its probes shortly after it has attached them
        return attached

    @contextlib.contextmanager
    def running(self) -> Iterator[subprocess.Popen[bytes]]:
        with tempfile.TemporaryFile() as output:
            start = time.monotonic()
            process = subprocess.Popen(self.command, stdout=output, stderr=output)
            try:
                while not self._has_started(output) and process.poll() is None:
                    time.sleep(0.005)
                STARTS[self.name].append(time.monotonic() - start)
                yield process
                if process.poll() is not None:
                    output.seek(0)
                    raise RuntimeError(f"{self.name} ended early: {output.read()[-500:]!r}")
            finally:
                process.send_signal(signal.SIGINT)
                process.wait()


def lockblame(name: str, *options: str) -> Tracer:
    return Tracer(name, [str(LOCKBLAME), "run", *options], whole=not options)


def without(name: str, scratch: Path, *kernel_names: str) -> Tracer:
    """Runs lockblame as if the kernel lacked `kernel_names`, to measure its fallbacks for them.

    It runs in a mount namespace with a copy of the kernel's BTF in which those names are changed.
    """
    types = KERNEL_BTF.read_bytes()
    for each in kernel_names:
        types = types.replace(f"\0{each}\0".encode(), f"\0{each.upper()}\0".encode())
    copy = scratch / kernel_names[0]
    copy.write_bytes(types)
    script = f"mount --bind {copy} {KERNEL_BTF}; exec {LOCKBLAME} run"
    return Tracer(name, ["unshare", "--mount", "sh", "-ec", script], whole=False)


def all_tracers(perf: str | None, scratch: Path) -> list[Tracer]:
    return [
        lockblame("lockblame"),
        *([Tracer("perf", [perf, "lock", "con", "-ab", "-o"], silent=True)] if perf else []),
        Tracer("empty probes", [sys.executable, "-m", "bench.empty_probes"]),
        Tracer("probes that only read the clock",
               [sys.executable, "-m", "bench.empty_probes", "--clock"]),
        lockblame("lockblame, waiters filtered out", "--exclude-cgroup", "/"),
        without("lockblame, locks not classified", scratch, "stack_vm_area", "bpf_get_kmem_cache"),
        without("lockblame, no direct loads", scratch, "bpf_rdonly_cast"),
    ]
