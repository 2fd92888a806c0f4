"""Stages a wait of a known length on a pipe's mutex, and checks the name given to its waiter."""
from typing import Any

from lab import events
from lab.events import Event
from lab.trace import UNFOLDED

WAIT = "lockload hold pipe 400 - -"
# lockload needs userfaultfd, which the default seccomp profiles refuse.
RUN = "run --network none --security-opt seccomp=unconfined"
# The window is longer than any test, so the agent writes its rows only as it stops. By then the
# containers may be gone, and it must still name them.
ONE_WINDOW = (*UNFOLDED, "--interval", "30m")


def known_rows(rows: list[Event], where: dict[str, Any]) -> list[Event]:
    return events.select(rows, {"type": "contention", "lock.kind": "mutex",
                                "waiter.process.name": "waiter", **where})


def assert_waited(rows: list[Event], name: str, waited_ns: str, expected: dict[str, Any]) -> None:
    """Asserts that the workload `name` waited about `waited_ns`, in rows with the `expected`
    fields.

    `waited_ns` is what lockload printed: the time that the waiter's whole system call took.
    """
    named = known_rows(rows, {"waiter.name": name})
    assert named, events.time_by(known_rows(rows, {}), "waiter.name")
    assert 0.9 <= events.total_ns(named) / int(waited_ns) <= 1.05
    row = events.heaviest(named)
    assert {path: events.field(row, path) for path in expected} == expected
