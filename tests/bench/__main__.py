"""./dev bench [PERF]: what tracing costs on this machine's own kernel. Needs root."""
import argparse
import os
import platform
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bench import tracers
from bench.measure import ProbeAccount, cpu_share, storm
from lab.paths import LOCKBLAME

STORMS = ["futex", "pipe", "mmap"]
Figures = defaultdict[tuple[str, str], list[float]]


def measure_round(tracer: tracers.Tracer, seconds: float, figures: Figures) -> None:
    """Throughput is measured with the kernel's accounting off, since that has its own cost."""
    account = ProbeAccount()
    with tracer.running() as process:
        for kind in [*STORMS, "pingpong"] if tracer.whole else []:
            with cpu_share(process) as share:
                figures[tracer.name, f"{kind} rate"].append(storm(kind, seconds))
            figures[tracer.name, "storm cpu"] += share
        for kind in STORMS if process else []:
            figures[tracer.name, f"{kind} ns"].append(account.ns_per_wait(kind, seconds))


def ratio(figures: Figures, name: str, base: str, figure: str) -> str:
    """The median of each round's own ratio, so that a drift of the machine cancels."""
    pairs = list(zip(figures[name, figure], figures[base, figure]))
    return f"{statistics.median(a / b for a, b in pairs):.2f}" if pairs else "-"


def row(*cells: str) -> None:
    print(f"  {cells[0]:<34}" + "".join(f"{cell:>10}" for cell in cells[1:]))


def print_tables(chosen: list[tracers.Tracer], figures: Figures) -> None:
    row("Probe time per wait, ns", *STORMS)
    for tracer in chosen[1:]:
        row(tracer.name, *(f"{statistics.median(figures[tracer.name, f'{kind} ns']):.0f}"
                           for kind in STORMS))
    row("lockblame against perf",
        *(ratio(figures, "lockblame", "perf", f"{kind} ns") for kind in STORMS))
    print()
    row("Throughput against no tracing", *STORMS, "pingpong")
    for tracer in chosen[1:]:
        if tracer.whole:
            row(tracer.name, *(ratio(figures, tracer.name, "none", f"{kind} rate")
                               for kind in [*STORMS, "pingpong"]))


def print_agent(figures: Figures) -> None:
    agent = tracers.lockblame("lockblame")
    with agent.running() as process, cpu_share(process, rest_s=20) as idle:
        assert process
        status = Path(f"/proc/{process.pid}/status").read_text()
    resident = int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024
    print(f"\n  The agent's CPU: {idle[0]:.2%} of a core idle, "
          f"{max(figures['lockblame', 'storm cpu']):.2%} in its worst storm")
    print(f"  Resident memory: {resident:.1f} MiB")
    print(f"  From start to started: {statistics.median(tracers.STARTS['lockblame']):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("perf", nargs="?", help="a perf built with BUILD_BPF_SKEL=1")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=1)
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
        for _ in range(options.rounds):
            for tracer in chosen:
                measure_round(tracer, options.seconds, figures)
    print_tables(chosen, figures)
    print_agent(figures)


main()
