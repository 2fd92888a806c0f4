"""`./dev test soak`: runs all the scripts in workloads/incidents at once, over and over, in a
guest.

The agent has its default settings. Its memory must stay flat, and none of its events may be lost.
"""
import sys
import time

from lab import events, kernels
from lab.guest import KERNEL_COMPLAINT, Guest
from lab.paths import WORKLOADS
from lab.trace import Trace

ROUND_S = 60
MIB = 1 << 20


def play_all(guest: Guest, minutes: float) -> None:
    incidents = [(script.name, guest.cgroup("culprit"), guest.cgroup("victim"))
                 for script in sorted((WORKLOADS / "incidents").glob("*.sh"))]
    end = time.monotonic() + 60 * minutes
    while time.monotonic() < end:
        jobs = [guest.start(f"/run/lab/incidents/{name} {culprit} {victim} {ROUND_S}")
                for name, culprit, victim in incidents]
        for job in jobs:
            job.result(timeout=15 * ROUND_S)
        resident = guest.run("grep VmRSS /proc/$(pidof lockblame)/status").split()[1]
        print(f"{max(end - time.monotonic(), 0) / 60:.0f} min left, {resident} KiB", flush=True)


def main() -> None:
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 30
    with Guest(kernels.fetch("7.3")) as guest:
        with Trace(guest) as trace:
            play_all(guest, minutes)
        complaint = KERNEL_COMPLAINT.search(guest.console)
        # The console has a kernel warning without its stack trace, so print the log from dmesg.
        print(guest.run("dmesg | tail -n 300") if complaint else "the kernel's log is clean")
        seen, lost = trace.events, trace.status["lost"]
    memory = [event["lockblame"]["memory_bytes"] / MIB
              for event in events.select(seen, {"type": "status"})]
    settled = memory[len(memory) // 3:]
    gapless = [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
    waits = events.count(events.select(seen, {"type": "contention"}))
    print(f"{len(seen)} valid events, {'no' if gapless else 'some'} gaps, {waits} waits")
    print(f"lost: {lost}")
    print(f"resident MiB: {memory[0]:.1f} at the start, {min(settled):.1f} to {max(settled):.1f} "
          "after the first third")
    flat = max(settled) < min(min(settled) + 2, 32)
    sys.exit(0 if flat and gapless and waits and not complaint else "the soak failed")


main()
