"""sample_states.py CGROUP: on SIGTERM, prints the ns that the cgroup's threads spent blocked.

This is an independent check on lockblame's totals: it reads the threads' states from /proc about
200 times a second. It runs at real-time priority and at random intervals, so that the moments
of its samples depend on neither the workload nor the kernel's timers.
"""
import contextlib
import functools
import os
import random
import signal
import sys
import time


@functools.cache
def opened(path: str) -> int:
    """Files stay open, since looking up a path takes long enough under emulation to miss a wait."""
    return os.open(path, os.O_RDONLY)


def read(path: str) -> str:
    return os.pread(opened(path), 4096, 0).decode()


def is_blocked(thread: str) -> bool:
    with contextlib.suppress(OSError):
        state = read(f"/proc/{thread}/stat").rpartition(") ")[2][0]
        return state == "D" or (state == "S" and any(
            word in read(f"/proc/{thread}/wchan") for word in ("fuse", "wait_answer")))
    return False


def main() -> None:
    threads = f"{sys.argv[1]}/cgroup.threads"
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(2))
    print("ready", flush=True)
    blocked, last = 0, time.monotonic_ns()
    while not signal.sigtimedwait([signal.SIGTERM], random.uniform(0.001, 0.009)):
        count = sum(map(is_blocked, read(threads).split()))
        now = time.monotonic_ns()
        blocked, last = blocked + count * (now - last), now
    print(blocked)


main()
