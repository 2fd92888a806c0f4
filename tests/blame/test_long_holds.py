"""Holders are proved while they hold, however many locks there are, and holds are measured."""
import pytest

from lab import events
from lab.scenes import MS, hold, inside, of, running


def while_it_lasted(watcher, waiter, lock):
    """The rows of windows that went out before the longest wait ended."""
    rows = watcher.rows_of(waiter, lock)
    end = max(rows, key=lambda row: row["wait"].get("max_ns", 0))["@timestamp"]
    return [row for row in rows if row["@timestamp"] < end]


def share_of(cgroup, rows):
    return events.time_by(rows, "holder.cgroup.id")[cgroup.id] / events.total_ns(rows)


def test_a_directorys_reader_is_proved_while_it_holds(guest, watcher, figure):
    played = hold(guest, "dir", 20_000 if guest.kernel.name == "6.12" else 5000)
    watcher.catch_up()
    rows = while_it_lasted(watcher, played.waiter, "inode.i_rwsem")
    figure(f"a read hold of {played.elapsed_ns[0] / 1e9:.0f} s: "
           f"{share_of(played.holder, rows):.1%} on the reader while it lasted")
    assert len(rows) >= 5 and share_of(played.holder, rows) >= 0.9
    assert set(events.time_by(rows, "unknown_reason")) <= {None, "readers"}


def test_two_readers_divide_the_time(guest, watcher):
    first, second, victim = (guest.cgroup(name) for name in ("first", "second", "victim"))
    stuck = "until [ $(pgrep -cwP {} -x holder) = 2 ]; do sleep 0.1; done; sleep 0.5"
    folder = guest.run("mktemp -d").strip()
    with running(guest, f"exec lockload hold dir 600000 {first} - 0 {folder}") as one:
        guest.run(stuck.format(one.pid))
        with running(guest, f"exec lockload list 600000 {second} {folder}/*") as other:
            guest.run(stuck.format(other.pid))
            waiting = guest.start(inside(victim, f"mkdir $(echo {folder}/*)/new"))
            watcher.wait_for(of(victim, {"type": "contention", "holder.cgroup.id": first.id}))
            watcher.wait_for(of(victim, {"type": "contention", "holder.cgroup.id": second.id}))
            watcher.catch_up()
            before = len(watcher.rows_of(victim, "inode.i_rwsem"))
            watcher.catch_up()
            rows = watcher.rows_of(victim, "inode.i_rwsem")[before:]
            guest.run(f"pkill -P {one.pid},{other.pid} -x holder")
            waiting.result()
    assert (share_of(first, rows), share_of(second, rows)) == pytest.approx((0.5, 0.5), abs=0.15)


def test_a_reader_of_its_own_memory_is_proved_while_it_holds(guest, watcher, figure):
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    guest.run(f"/run/lab/hangs/ps_hangs.sh {culprit} {victim} 6")
    watcher.catch_up()
    rows = while_it_lasted(watcher, victim, "mm_struct.mmap_lock")
    figure(f"ps_hangs: {share_of(culprit, rows):.1%} on the reader while it lasted")
    assert share_of(culprit, rows) >= 0.75
    assert watcher.stalls(of(victim, {"holder.cause.kind": "memory-limit"}))


@pytest.mark.kernels("6.12")
def test_two_thousand_locks_at_once(guest, watcher, figure):
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    # All the holders let go at once. At equal priority, each waiter would then queue for a CPU
    # behind 2,000 holders, and that time, which is nobody's hold, grows with the machine's load.
    guest.run(f"echo 1 > {culprit}/cpu.idle")
    guest.run(f"/run/lab/wrong-blame/many_locks.sh {culprit} {victim} 8", timeout=600)
    watcher.catch_up()
    rows = watcher.rows(of(victim, {"lock.kind": "mutex"})) + watcher.rows_without_a_lock(victim)
    figure(f"2,000 locks: {share_of(culprit, rows):.1%} on their holder; the rest: "
           f"{events.time_by(rows, 'unknown_reason').most_common()[1:4]}")
    assert events.count(rows) >= 2000 and share_of(culprit, rows) >= 0.95


def test_a_hold_counts_once_however_many_wait_and_however_long(guest, watcher):
    played = hold(guest, "file", 2000, waiters=10)
    for _ in range(3):
        guest.run(f"lockload hold file 100 {played.holder} {played.waiter}")
    watcher.catch_up()
    holds = [row["hold"] for row in watcher.rows_of(played.waiter, "inode.i_rwsem")
             if events.field(row, "holder.cgroup.id") == played.holder.id and "hold" in row]
    longest = max(each["max_ns"] for each in holds)
    assert sum(each["count"] for each in holds) == 4
    assert 2000 * MS <= longest <= max(played.elapsed_ns)
    assert sum(each["total_ns"] for each in holds) == pytest.approx(longest + 300 * MS, rel=0.1)


def test_every_row_without_a_holder_says_why(guest, watcher):
    guest.run("for kind in futex mmap dir pipe fork; do lockload storm $kind 1 4; done")
    watcher.catch_up()
    on_locks = watcher.rows() + watcher.stalls()
    unknown = events.select(on_locks, {"relation": "unknown", "folded": None})
    assert {event.get("unknown_reason") for event in unknown} >= {"unseen", "wakeup"}
    assert all("unknown_reason" in event for event in unknown)
