"""./dev bench probes [PERF]: what tracing costs on this machine's own kernel. Needs root."""
import argparse
import functools
import os
import platform
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench import tracers
from bench.measure import ProbeAccount, competing_workloads, cpu_share, sleeping_threads, storm
from bench.programs import Rate, parallel_build, postgresql
from lab.paths import LOCKBLAME

STORMS = ["futex", "pipe", "mmap"]
WORKLOADS = [*STORMS, "pingpong", "direct"]
WINDOW_S = 10
# When workloads begin to compete for CPUs, the agent samples the run queues faster for this long.
CLOSE_WATCH_S = 20
SLEEPERS = (10_000, 100_000)
SPARE_THREAD_IDS = 2_000
Figures = defaultdict[tuple[str, str], list[float]]


def measure_round(chosen: list[tracers.Tracer], seconds: float, figures: Figures) -> None:
    """Measures each tracer once, and appends the results to `figures`.

    The probes' time per wait comes from the kernel's BPF statistics. Those have a cost of their
    own, so throughput is measured with them off. The machine's speed drifts, so each traced
    throughput is divided by the mean of two untraced runs, one just before it and one just after.
    """
    def rates() -> dict[str, float]:
        return {kind: storm(kind, seconds) for kind in WORKLOADS}

    before = rates()
    for tracer in chosen:
        account = ProbeAccount()
        with tracer.running():
            for kind in STORMS:
                figures[tracer.name, f"{kind} ns"].append(account.ns_per_wait(kind, seconds))
            traced = rates() if tracer.whole else {}
        after = rates() if traced else before
        for kind, rate in traced.items():
            figures[tracer.name, f"{kind} rate"].append(2 * rate / (before[kind] + after[kind]))
        before = after


def against(other: str, figures: Figures, kind: str) -> list[float]:
    return [ours / theirs for ours, theirs in
            zip(figures["lockblame", f"{kind} ns"], figures[other, f"{kind} ns"])]


def traced_ratios(rate: Rate, rounds: int) -> list[float]:
    ratios, before = [], rate()
    for _ in range(rounds):
        with tracers.lockblame("lockblame").running():
            traced = rate()
        after = rate()
        ratios.append(2 * traced / (before + after))
        before = after
    return ratios


def summary(values: list[float], digits: int) -> str:
    """The median, and its standard error as estimated from the quartiles."""
    if len(values) < 2:
        return "-"
    low, median, high = statistics.quantiles(values)
    return f"{median:.{digits}f} ±{0.93 * (high - low) / len(values) ** 0.5:.{digits}f}"


def row(*cells: str) -> None:
    print(f"  {cells[0]:<34}" + "".join(f"{cell:>14}" for cell in cells[1:]))


def print_tables(chosen: list[tracers.Tracer], figures: Figures) -> None:
    row("Probe time per wait, ns", *STORMS)
    for tracer in chosen:
        row(tracer.name, *(summary(figures[tracer.name, f"{kind} ns"], 0) for kind in STORMS))
    for name, other in ("perf", "perf"), ("the clock", "probes that only read the clock"):
        row(f"lockblame against {name}",
            *(summary(against(other, figures, kind), 3) for kind in STORMS))
    print()
    row("Throughput against no tracing", *WORKLOADS)
    for tracer in chosen:
        if tracer.whole:
            row(tracer.name,
                *(summary(figures[tracer.name, f"{kind} rate"], 3) for kind in WORKLOADS))


def print_agent(windows: int) -> None:
    """Prints the agent's own CPU use, memory and start-up time.

    The agent does much of its work when a window closes, so each CPU figure covers whole windows.
    """
    with tracers.lockblame("lockblame").running() as process:
        idle = cpu_share(process, lambda: time.sleep(windows * WINDOW_S))
        worst = max(cpu_share(process, functools.partial(storm, kind, WINDOW_S)) for kind in STORMS)
        with competing_workloads():
            at_first = cpu_share(process, lambda: time.sleep(CLOSE_WATCH_S))
            sampling = cpu_share(process, lambda: time.sleep(windows * WINDOW_S))
        status = Path(f"/proc/{process.pid}/status").read_text()
        room = int(Path("/proc/sys/kernel/pid_max").read_text()) - SPARE_THREAD_IDS
        crowded = {}
        for count in sorted({min(wanted, room) for wanted in SLEEPERS}):
            with sleeping_threads(count):
                crowded[count] = cpu_share(process, lambda: time.sleep(windows * WINDOW_S))
    resident = int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024
    print(f"\n  The agent's CPU: {idle:.3%} of a core idle, {worst:.2%} in its worst storm")
    added = (sampling - idle) / len(os.sched_getaffinity(0))
    print(f"  While two workloads compete for every CPU: {sampling:.3%}, "
          f"which adds {added:.3%} for each busy CPU; {at_first:.3%} at first")
    for count, share in crowded.items():
        print(f"  With {count:,} sleeping threads on the host: {share:.3%}")
    if room < max(SLEEPERS):
        print(f"  {max(SLEEPERS):,} were not tried, since kernel.pid_max has no room for them.")
    print(f"  Resident memory: {resident:.1f} MiB")
    print(f"  From start to started: {statistics.median(tracers.STARTS['lockblame']):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench probes")
    parser.add_argument("perf", nargs="?", help="a perf built with BUILD_BPF_SKEL=1")
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--seconds", type=float, default=0.2)
    parser.add_argument("--program-rounds", type=int, default=25,
                        help="for a parallel build and PostgreSQL; 0 leaves those out")
    parser.add_argument("--idle-windows", type=int, default=3,
                        help="for the agent's own cost; 0 leaves that out")
    options = parser.parse_args()
    if os.geteuid() != 0:
        sys.exit(f"the benchmark loads {LOCKBLAME.name}'s probes: run it as root")
    if not options.perf:
        print("No perf was given, so lockblame is compared with no tracing alone.")
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"Linux {platform.release()}, {len(model)} x {model[0]}, "
          f"medians of {options.rounds} rounds\n", flush=True)

    figures: Figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        chosen = tracers.all_tracers(options.perf, Path(scratch))
        for number in range(options.rounds):
            due = [tracer for tracer in chosen if tracer.whole or number % 3 == 0]
            measure_round(due, options.seconds, figures)
    print_tables(chosen, figures)
    if options.program_rounds:
        print()
        row("A parallel build", summary(traced_ratios(parallel_build, options.program_rounds), 3))
        with postgresql() as transactions:
            row("PostgreSQL", summary(traced_ratios(transactions, options.program_rounds), 3))
    if options.idle_windows:
        print_agent(options.idle_windows)


main()
