"""Runs `lockload storm`, in which threads hammer one lock, and measures what the probes cost."""
import contextlib
import ctypes
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from lab.paths import BUILD

BPFTOOL = "/usr/sbin/bpftool"
SYS_BPF = 321
BPF_ENABLE_STATS = 32


def bpf(command: int, attributes: bytes) -> int:
    result = ctypes.CDLL(None, use_errno=True).syscall(SYS_BPF, command, attributes,
                                                       len(attributes))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"the kernel refused BPF command {command}")
    return int(result)


def storm(kind: str, seconds: float) -> float:
    """Runs `lockload storm` with two threads, and returns its operations a second."""
    folder = os.environ.get("DISK_FOLDER", "/var/tmp") if kind == "direct" else "/tmp"
    return float(subprocess.check_output(
        [BUILD / "lockload", "storm", kind, str(seconds), "2", folder]))


@contextlib.contextmanager
def sleeping_threads(count: int) -> Iterator[None]:
    with subprocess.Popen([BUILD / "sleepers", str(count)], stdout=subprocess.PIPE) as process:
        try:
            if not process.stdout or not process.stdout.readline():
                raise RuntimeError(f"this machine cannot start {count:,} threads")
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def competing_workloads() -> Iterator[None]:
    """Makes two cgroups, and keeps one spinning process for each CPU running in each of them."""
    mounts = subprocess.check_output(["findmnt", "-nt", "cgroup2", "-o", "TARGET"], text=True)
    with contextlib.ExitStack() as stack:
        for number in range(2):
            cgroup = Path(mounts.split()[0], f"lockblame-bench{os.getpid()}-{number}")
            cgroup.mkdir()
            stack.callback(cgroup.rmdir)
            for _ in os.sched_getaffinity(0):
                spinner = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
                stack.callback(spinner.kill)
                (cgroup / "cgroup.procs").write_text(str(spinner.pid))
        yield


def programs() -> dict[int, dict[str, Any]]:
    listed = json.loads(subprocess.check_output([BPFTOOL, "-j", "prog", "show"]))
    return {program["id"]: program for program in listed
            if program["type"] in ("tracing", "raw_tracepoint")}


@contextlib.contextmanager
def accounting() -> Iterator[None]:
    switch = bpf(BPF_ENABLE_STATS, bytes(8))
    try:
        yield
    finally:
        os.close(switch)


class ProbeAccount:
    """Reads the kernel's statistics for the tracing programs loaded after this object is made."""

    def __init__(self) -> None:
        self._others = programs().keys()

    def _totals(self) -> tuple[int, int]:
        ours = [program for number, program in programs().items() if number not in self._others]
        return (sum(program.get("run_time_ns", 0) for program in ours),
                sum(program.get("run_cnt", 0) for program in ours
                    if program["name"].endswith("_end")))

    def ns_per_wait(self, kind: str, seconds: float) -> float:
        before = self._totals()
        with accounting():
            storm(kind, seconds)
        spent, waits = (after - earlier for after, earlier in zip(self._totals(), before))
        return spent / waits if waits else float("nan")


def _cpu_ns(process: subprocess.Popen[bytes]) -> int:
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads)


def cpu_share(process: subprocess.Popen[bytes], job: Callable[[], object]) -> float:
    """The process's share of a core while the job runs."""
    start, used = time.monotonic_ns(), _cpu_ns(process)
    job()
    return (_cpu_ns(process) - used) / (time.monotonic_ns() - start)
