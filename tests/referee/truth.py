"""Works out who held each lock and who waited for it, from the kernel's trace and nothing else.

Lockdep's records make a hold look shorter than it was: `lock_acquired` comes some time after the
lock is taken, and `lock_release` some time before it is given up. A task can be preempted in both
gaps. So each hold gets two intervals: one in which the lock was certainly held, and a wider one in
which it may have been.
"""
import enum
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Iterable

from referee.record import LostRecords, Record

ROOT_CGROUP = 1
CLONE_THREAD = 0x10000
TRIED, SHARED = 1, 2  # bits in lock_acquire's flags: a trylock, and a reader
SPINNING_WAITS = {1, 3, 5}  # contention_begin's flags for a spinlock and for an rwlock
# The contention events have the address of a lock, but lockdep's events have that of the `dep_map`
# inside it. They are taken to mean the same lock if the second is less than this many bytes later.
LARGEST_LOCK = 1024
# A woken waiter soon either gets the lock, or sleeps and is woken again. If neither is seen for
# this long on a busy lock, the waiter is taken to have had no CPU.
STARVED_NS = 100_000_000

# Whoever takes a lock: (thread id, 0, 0) for a thread, or else (0, CPU, kind of interrupt).
Runner = tuple[int, int, int]


class Kind(enum.Enum):
    SPINS = enum.auto()
    SLEEPS = enum.auto()
    PER_CPU = enum.auto()  # a percpu-rwsem, which sleeps and has no lock_acquired event


@dataclass
class Stretch:
    """A hold of a lock, or a wait for it, from `start` to `end`.

    For a hold those are the certain bounds, and `earliest` and `latest` are the possible ones.
    """
    runner: Runner
    cgroup: int
    start: int
    end: int = 0
    earliest: int = 0
    latest: int = 0


@dataclass
class History:
    holds: list[Stretch] = field(default_factory=list)
    waits: list[Stretch] = field(default_factory=list)
    # The start and end of each period in which a waiter had been woken but had no CPU.
    starved: list[tuple[int, int]] = field(default_factory=list)

    def without_holds_while_starved(self) -> "History":
        """Leaves out the holds that began and ended while a woken waiter had no CPU.

        Their releases wake nobody, so the agent has no evidence of them. A hold whose release does
        wake the waiter lasts until the period's end, and is kept.
        """
        return replace(self, holds=[
            hold for hold in self.holds
            if not any(start < hold.start and hold.latest < end for start, end in self.starved)])


@dataclass
class _Attempt:
    """One attempt to take a lock, from its lock_acquire record to its lock_release.

    Some never hold the lock: annotations such as might_lock() write the same two records.
    """
    lock: int
    shared: bool
    asked: int
    won: int | None = None  # the time of its contention_end, if that wait got the lock
    hold: Stretch | None = None
    wait: Stretch | None = None
    waits_at: int | None = None
    woken: int | None = None  # the time of the last wake-up during its wait


class _Replay:
    """Goes through the records in order. Each is passed to the method named after its event."""

    def __init__(self, kind: Kind):
        self.locks: defaultdict[int, History] = defaultdict(History)
        self._kind = kind
        self._cgroups: defaultdict[int, int] = defaultdict(lambda: ROOT_CGROUP)
        self._leaders: dict[int, int] = {}
        self._attempts: defaultdict[Runner, list[_Attempt]] = defaultdict(list)
        self._held_alone: set[int] = set()
        # For each lock, when it was last released by anyone, and by a writer.
        self._released: defaultdict[int, int] = defaultdict(int)
        self._released_by_writer: defaultdict[int, int] = defaultdict(int)
        # The attempt that each runner has just released. The entry stays until the runner next asks
        # for a lock, since until then a later record can show that the hold lasted longer.
        self._releasing: dict[Runner, _Attempt] = {}

    def _from_now(self, runner: Runner, record: Record) -> Stretch:
        return Stretch(runner, self._cgroups[runner[0]], record.time)

    def _attempt_at(self, runner: Runner, record: Record) -> _Attempt | None:
        return next((attempt for attempt in reversed(self._attempts[runner])
                     if attempt.lock == record.fields["lockdep_addr"]), None)

    def _begin_hold(self, runner: Runner, attempt: _Attempt, record: Record) -> None:
        hold = attempt.hold = self._from_now(runner, record)
        hold.start = attempt.won or record.time
        # A writer that had to queue takes the lock just as its wait ends, so its start is exact. A
        # reader is given the lock by the releasing task, before it wakes, and a task that gets an
        # rwsem by spinning has no contention event. Those holds may have begun as soon as the lock
        # was both asked for and free.
        if attempt.won and not attempt.shared:
            hold.earliest = hold.start
        else:
            released = self._released_by_writer if attempt.shared else self._released
            hold.earliest = min(max(attempt.asked, released[attempt.lock]), hold.start)

    def _note_if_starved(self, waiter: _Attempt, now: int) -> None:
        if waiter.woken and now - waiter.woken > STARVED_NS:
            self.locks[waiter.lock].starved.append((waiter.woken, now))

    def task_newtask(self, runner: Runner, record: Record) -> None:
        child, parent = record.fields["pid"], runner[0]
        is_thread = record.fields["clone_flags"] & CLONE_THREAD
        self._leaders[child] = self._leaders.get(parent, parent) if is_thread else child
        self._cgroups[child] = self._cgroups[parent]

    def cgroup_attach_task(self, _: Runner, record: Record) -> None:
        moved = record.fields["pid"]
        for task in [moved, *(task for task, leader in self._leaders.items() if leader == moved)]:
            self._cgroups[task] = record.fields["dst_id"]

    def lock_acquire(self, runner: Runner, record: Record) -> None:
        attempt = _Attempt(record.fields["lockdep_addr"], bool(record.fields["flags"] & SHARED),
                           record.time)
        self._attempts[runner].append(attempt)
        self._releasing.pop(runner, None)
        if self._kind is Kind.PER_CPU:
            self._begin_hold(runner, attempt, record)
        elif record.fields["flags"] & TRIED:
            self.lock_acquired(runner, record)

    def lock_acquired(self, runner: Runner, record: Record) -> None:
        if not (attempt := self._attempt_at(runner, record)):
            return
        self._begin_hold(runner, attempt, record)
        if attempt.shared:
            return
        if attempt.lock in self._held_alone:
            raise LostRecords(f"at {record.time} ns a lock is taken twice: a release is missing")
        self._held_alone.add(attempt.lock)

    def lock_release(self, runner: Runner, record: Record) -> None:
        if not (attempt := self._attempt_at(runner, record)):
            return
        self._attempts[runner] = [each for each in self._attempts[runner] if each is not attempt]
        if attempt.hold:
            attempt.hold.end = attempt.hold.latest = self._released[attempt.lock] = record.time
            if not attempt.shared:
                self._released_by_writer[attempt.lock] = record.time
            self._releasing[runner] = attempt
            self.locks[attempt.lock].holds.append(attempt.hold)
            self._held_alone.discard(attempt.lock)

    def contended_release(self, runner: Runner, record: Record) -> None:
        attempt, address = self._releasing.get(runner), record.fields["lock_addr"]
        if attempt and attempt.hold and 0 <= attempt.lock - address < LARGEST_LOCK:
            attempt.hold.latest = record.time

    def sched_waking(self, runner: Runner, record: Record) -> None:
        """Notes that a waiter was woken, and extends the possible end of its waker's hold to now.

        Until that wake-up, the sleeping waiter is still held up by the task that has released it.
        """
        attempt = self._releasing.get(runner)
        for waiter in self._attempts[record.fields["pid"], 0, 0][-1:]:
            if not waiter.waits_at:
                continue
            self._note_if_starved(waiter, record.time)
            waiter.woken = record.time
            if attempt and attempt.hold and waiter.lock == attempt.lock:
                attempt.hold.latest = record.time

    def contention_begin(self, runner: Runner, record: Record) -> None:
        address = record.fields["lock_addr"]
        spins = record.fields["flags"] in SPINNING_WAITS
        for attempt in self._attempts[runner][-1:]:
            under_way = not attempt.wait and (not attempt.hold or self._kind is Kind.PER_CPU)
            if (under_way and spins == (self._kind is Kind.SPINS)
                    and 0 <= attempt.lock - address < LARGEST_LOCK):
                attempt.wait, attempt.waits_at = self._from_now(runner, record), address

    def contention_end(self, runner: Runner, record: Record) -> None:
        for attempt in self._attempts[runner][-1:]:
            if attempt.wait and attempt.waits_at == record.fields["lock_addr"]:
                attempt.wait.end, attempt.waits_at = record.time, None
                self.locks[attempt.lock].waits.append(attempt.wait)
                self._note_if_starved(attempt, record.time)
                attempt.won = None if record.fields["ret"] else record.time
                if self._kind is Kind.PER_CPU:
                    self._begin_hold(runner, attempt, record)


def histories(records: Iterable[Record], kind: Kind) -> list[History]:
    """Returns a History for each lock. Raises LostRecords if the records are inconsistent."""
    replay = _Replay(kind)
    for record in records:
        thread = 0 if record.interrupt else record.fields["common_pid"]
        runner = (thread, 0, 0) if thread else (0, record.cpu, record.interrupt)
        getattr(replay, record.event)(runner, record)
    return list(replay.locks.values())
