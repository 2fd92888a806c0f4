"""Tells a fault of QEMU's from one of the guest's.

QEMU before 8.1 now and then keeps a stale copy of code that another CPU is patching, with the
breakpoint that patching puts there for a moment. Linux 6.1 then retries that instruction for ever,
and later kernels crash on it.
"""
import re
import socket
import time
from pathlib import Path

# Two listeners on a tracepoint mean that a third comes and goes without any patching.
PIN_TRACEPOINTS = """
mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
for instance in /sys/kernel/tracing/instances/pin{1,2}; do
  mkdir $instance
  echo 0 > $instance/tracing_on
  echo 'lock:contention_begin lock:contention_end sched:sched_waking' > $instance/set_event
done"""


class EmulatorFault(RuntimeError):
    pass


def crashed_on_breakpoint(console: str) -> bool:
    first = re.search(r"(Oops|BUG|int3):.*", console)
    return first is not None and "int3: 0000" in first[0]


def _breakpoints_being_hit(monitor: Path) -> set[bytes]:
    log = monitor.with_name("interrupts")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(monitor))
        connection.sendall(f"logfile {log}\nlog int\n".encode())
        time.sleep(0.05)
        connection.sendall(b"log none\n")
        replies = b""
        while replies.count(b"(qemu)") < 4 and (reply := connection.recv(4096)):
            replies += reply
    addresses = set(re.findall(rb" v=03 .* pc=(\w+)", log.read_bytes()))
    log.unlink()
    return addresses


def loops_on_breakpoint(monitor: Path) -> bool:
    """Real patching leaves a breakpoint in place for far less than the pause between two looks."""
    try:
        addresses = _breakpoints_being_hit(monitor)
        if addresses:
            time.sleep(3)
            addresses &= _breakpoints_being_hit(monitor)
    except OSError:  # QEMU has just ended, which the next look at the guest reports.
        return False
    return bool(addresses)
