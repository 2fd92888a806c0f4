"""Waits of 400 ms with a known holder: their time, lock, waiter and blame."""
import pytest

from lab import events
from lab.scenes import MS, hold, of
from lab.trace import UNFOLDED, Trace

pytestmark = pytest.mark.every_kernel

LOCKS = {
    "pipe": {"lock.name": "pipe_inode_info.mutex", "lock.kind": "mutex", "lock.mode": None},
    "file": {"lock.name": "inode.i_rwsem", "lock.kind": "rwsem", "lock.mode": "write"},
    "dir": {"lock.name": "inode.i_rwsem", "lock.kind": "rwsem", "lock.mode": "write"},
}
SYSCALLS = {"pipe": ("write", "write"), "file": ("write", "write"), "dir": ("mkdir", "getdents64")}


def undisturbed_hold(guest, kind):
    """Stages a hold of 400 ms, and tries again if a busy host made it last 418 ms or more.

    Only the waiter's own measurement decides on another try, and never the agent's result.
    """
    for _ in range(30):
        played = hold(guest, kind, 400)
        if played.elapsed_ns[0] < 418 * MS:
            return played
    pytest.fail(f"this machine is too busy for a 400 ms hold: {played.elapsed_ns[0] / MS} ms")


@pytest.fixture(scope="module")
def traced(booted):
    with Trace(booted, "--interval", "60m", *UNFOLDED) as trace:
        holds = {kind: undisturbed_hold(booted, kind) for kind in LOCKS}
    return trace, holds


@pytest.fixture(params=LOCKS)
def case(request, traced, guest):
    trace, holds = traced
    played = holds[request.param]
    return request.param, played, trace, trace.rows(of(played.waiter, LOCKS[request.param]))


def test_one_wait_of_the_right_length(case, figure):
    kind, played, _, rows = case
    figure(f"400 ms on {kind}: {events.total_ns(rows) / MS:.1f} ms")
    assert events.count(rows) == 1
    assert events.total_ns(rows) == pytest.approx(400 * MS, rel=0.05)
    assert 400 * MS <= events.total_ns(rows) <= played.elapsed_ns[0]
    wait = events.heaviest(rows)["wait"]
    assert wait["min_ns"] == wait["max_ns"] >= events.total_ns(rows)
    assert wait["over_10us"] == wait["over_100ms"] == 1


def test_the_waiter_is_described(case, guest):
    kind, played, _, rows = case
    waiter = events.heaviest(rows)["waiter"]
    assert waiter["cgroup"]["path"] == played.waiter.path
    assert (waiter["process"]["name"], waiter["context"]) == ("waiter", "task")
    assert waiter["syscall"] == SYSCALLS[kind][0] + "at" * (kind == "dir" and guest.kernel.is_arm64)
    assert waiter["stack"][0].startswith(waiter["caller"])
    assert not any(word in waiter["caller"] for word in ("bpf", "mutex", "rwsem", "down_"))


def test_the_holder_gets_the_blame(case, figure):
    kind, played, _, rows = case
    share = events.time_by(rows, "holder.cgroup.id")[played.holder.id] / events.total_ns(rows)
    figure(f"400 ms on {kind}: {share:.1%} on the holder")
    assert share >= 0.95
    row = events.heaviest(rows)
    assert (row["relation"], row["holder"]["evidence"]) == ("neighbour", "release")
    assert row["holder"]["process"]["name"] == "holder"
    assert row["holder"]["syscall"] == SYSCALLS[kind][1]
    assert row["holder"]["stack"][0].startswith(row["holder"]["caller"])
    assert played.waiter.path in row["message"] and played.holder.path in row["message"]


def test_it_is_one_stall_that_ends_once(case):
    kind, played, trace, _ = case
    ongoing, ended = trace.stalls(of(played.waiter, LOCKS[kind]))
    assert (ongoing["stall"]["state"], ended["stall"]["state"]) == ("ongoing", "ended")
    assert ongoing["stall"]["id"] == ended["stall"]["id"]
    assert ended["stall"]["duration_ns"] == pytest.approx(400 * MS, rel=0.05)
    assert ended["holder"]["cgroup"]["id"] == played.holder.id
    assert ongoing["holder"]["cgroup"]["id"] == played.holder.id and "suspect" not in ongoing
    assert ongoing["holder"]["state"] == "sleeping"
    assert ongoing["holder"]["caller"] == "handle_userfault"


def test_nothing_is_missing_and_no_address_leaves(traced, guest):
    trace, _ = traced
    assert trace.status["missing"] == ([] if guest.kernel.lists_data else ["global_names"])
    assert [spot.split(",")[0] for spot in trace.status["blind_spots"]] == (
        [] if guest.kernel.lists_data else ["retry loops"])
    assert ("direct_loads" in trace.status["features"]) == (guest.kernel.version >= (6, 2))
    for feature in ("slab_kfunc", "slab_iterator"):
        assert (feature in trace.status["features"]) == (guest.kernel.version >= (6, 13))
    assert trace.status["memory_bytes"] < 32 << 20
    assert not events.KERNEL_ADDRESS.search(trace.job.stdout)
    assert [event["seq"] for event in trace.events] == list(range(1, len(trace.events) + 1))
