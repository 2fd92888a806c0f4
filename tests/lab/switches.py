"""Traces every context switch of one CPU, as a check on the agent's sampled waits for that CPU."""
import collections
import contextlib
import re
from typing import Iterator

from lab.guest import Guest

TRACING = "/sys/kernel/tracing"
SWITCH = re.compile(r"(\d+\.\d+): sched_switch: prev_comm=(\S+) .* prev_state=(\S+) "
                    r"==> next_comm=(\S+) ")


@contextlib.contextmanager
def traced(guest: Guest, cpu: int) -> Iterator[None]:
    guest.run(f"""mountpoint -q {TRACING} || mount -t tracefs tracefs {TRACING}; cd {TRACING}
                  echo > trace; printf %x {1 << cpu} > tracing_cpumask
                  echo 1 > events/sched/sched_switch/enable""")
    try:
        yield
    finally:
        guest.run(f"echo 0 > {TRACING}/events/sched/sched_switch/enable")


def seconds_behind(guest: Guest, waiter: str) -> dict[str, float]:
    """For each program's name, the seconds that it ran while the thread `waiter` was preempted."""
    behind: dict[str, float] = collections.defaultdict(float)
    is_waiting, since = False, 0.0
    for time, previous, state, following in SWITCH.findall(guest.run(f"cat {TRACING}/trace")):
        if is_waiting:
            behind[previous] += float(time) - since
        if waiter in (previous, following):
            is_waiting = previous == waiter and state.startswith("R")
        since = float(time)
    return behind
