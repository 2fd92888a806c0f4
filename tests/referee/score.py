"""Compares the holders that lockblame blamed for one victim's waits with those that ftrace
recorded.

The trace gives each hold a certain length, and a longer possible one (see truth.py). Precision is
the share of the blamed time in which the blamed cgroup possibly held the lock. Recall is the share
of the waiting behind a certain hold that was blamed on the right cgroup.
"""
import bisect
import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Iterable, Iterator, Mapping

from referee.truth import History, Stretch


@dataclass(frozen=True)
class Score:
    waits: int
    waited_ns: int
    held_ns: int  # the part of the waiting in which somebody held the lock
    held_by: Counter[int]
    possibly_held_by: Counter[int]
    blamed: Counter[int]
    takers: frozenset[int]  # every cgroup that held the lock at any time

    def _blamed_within(self, held_by: Counter[int]) -> int:
        return sum(min(time, held_by[cgroup]) for cgroup, time in self.blamed.items())

    @property
    def precision(self) -> float | None:
        total = self.blamed.total()
        return self._blamed_within(self.possibly_held_by) / total if total else None

    @property
    def recall(self) -> float | None:
        return min(self._blamed_within(self.held_by) / self.held_ns, 1) if self.held_ns else None

    @property
    def on_strangers_ns(self) -> int:
        """The time that lockblame blamed on cgroups that never took the lock."""
        return sum(time for cgroup, time in self.blamed.items() if cgroup not in self.takers)


def _covered(wait: Stretch, intervals: Iterable[tuple[int, int]]) -> int:
    covered, reached = 0, wait.start
    for start, end in sorted(intervals):
        start, end = min(start, wait.end), min(end, wait.end)
        covered += max(end, reached) - max(start, reached)
        reached = max(reached, end)
    return covered


def _with_their_holds(history: History, victim: int) -> Iterator[tuple[Stretch, list[Stretch]]]:
    holds = sorted(history.holds, key=lambda hold: hold.earliest)
    starts = [hold.earliest for hold in holds]
    latest_ends = list(itertools.accumulate((hold.latest for hold in holds), max))
    for wait in history.waits:
        if wait.cgroup == victim:
            near = holds[bisect.bisect(latest_ends, wait.start):bisect.bisect(starts, wait.end)]
            yield wait, [hold for hold in near
                         if hold.latest > wait.start and hold.runner != wait.runner]


def score(histories: list[History], victim: int, blamed: Mapping[int, int]) -> Score:
    """`blamed` has the ns that lockblame blamed on each holder, by cgroup id."""
    waits = waited = held = 0
    held_by: Counter[int] = Counter()
    possibly_held_by: Counter[int] = Counter()
    for history in histories:
        for wait, holds in _with_their_holds(history, victim):
            for cgroup in {hold.cgroup for hold in holds}:
                its = [hold for hold in holds if hold.cgroup == cgroup]
                held_by[cgroup] += _covered(wait, ((hold.start, hold.end) for hold in its))
                possibly_held_by[cgroup] += _covered(
                    wait, ((hold.earliest, hold.latest) for hold in its))
            held += _covered(wait, ((hold.start, hold.end) for hold in holds))
            waits, waited = waits + 1, waited + wait.end - wait.start
    takers = frozenset(hold.cgroup for history in histories for hold in history.holds)
    return Score(waits, waited, held, held_by, possibly_held_by, Counter(blamed), takers)
