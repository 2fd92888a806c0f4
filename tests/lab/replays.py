"""The scripts in workloads/hangs, each with its right answer."""
from dataclasses import dataclass

# A wait for a mutex includes spinning and queueing for a CPU, which the victim's clock leaves out.
# A real-time victim that shares one CPU with all the holders does neither.
NO_SPINNING = """workers=/sys/devices/virtual/workqueue/cpumask
    trap "echo $(< $workers) > $workers" EXIT; echo 2 > $workers
    VICTIM_SETUP='os.sched_setscheduler(0, 1, os.sched_param(1))' taskset -c 1"""
# The victim reads at the disk's limit, so that each wait lasts a few milliseconds. A read from an
# idle emulated disk takes under 1 ms, and for such short waits the agent, the victim's clock and
# the sampler do not agree closely. docs/dev/accuracy.md has that figure.
FULL_SPEED_READS = "READS=16"


@dataclass(frozen=True)
class Replay:
    causes: tuple[str, ...] = ()  # of nearly all the victim's blocking, if it is not behind a lock
    # What at least half of the victim's time says of the culprit: a holder's evidence, or `writes`.
    grounds: str | None = None
    root_cause: str | None = None  # its evidence, in a stall of the victim
    # The shell code that goes before the script's name when the victim's time is compared with its
    # own clock, and how long the script then runs.
    timed_with: str = ""
    seconds: int = 6


REPLAYS = {
    "direct_reads": Replay(causes=("disk",), timed_with=FULL_SPEED_READS),
    "frozen_fs": Replay(grounds="freeze"),
    "fuse_hung_server": Replay(root_cause="server"),
    "fuse_server_stopped": Replay(causes=("fuse",), grounds="server"),
    "jbd2_transaction": Replay(causes=("journal", "page"), grounds="writes"),
    "memory_high_holder": Replay(root_cause="limit"),
    # This victim waits for only a small part of the time. In a short run the sampler would catch
    # too few of its waits, and the waits of its start-up would distort the total.
    "netns_churn": Replay(timed_with=NO_SPINNING, seconds=24),
    "overlay_writeback": Replay(causes=("writeback", "page", "journal", "disk"), grounds="writes"),
    "ps_hangs": Replay(root_cause="limit"),
    "thrashing": Replay(causes=("memory-limit", "page")),
}
