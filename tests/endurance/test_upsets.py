"""The agent is killed and restarted, and the host changes under it: CPUs, modules and the clock.

After each test, the `guest` fixture checks that the kernel's log has no warning.
"""
import pytest

from lab import events, kernels
from lab.guest import KERNEL_COMPLAINT, Guest, wait_for
from lab.scenes import MS, Watcher, hold, inside, of, storm
from lab.trace import UNFOLDED, Trace


def test_sigkill_leaves_nothing_in_the_kernel(guest):
    def loaded():
        return guest.run("bpftool prog show; bpftool map show; bpftool link show")

    trace = Trace(guest).__enter__()
    assert "lb_end" in loaded() and "row_tables" in loaded()
    trace.job.signal("KILL")
    wait_for(lambda: "lb_" not in loaded() and "row_tables" not in loaded(), "the probes to go")


@pytest.mark.kernels("7.3")
def test_two_agents_see_the_same_wait(guest):
    with Trace(guest, *UNFOLDED) as first, Trace(guest, *UNFOLDED) as second:
        played = hold(guest, "file", 400)
    for trace in (first, second):
        rows = trace.rows(of(played.waiter, {"lock.name": "inode.i_rwsem"}))
        assert 400 * MS <= events.total_ns(rows) <= played.elapsed_ns[0]
        assert events.heaviest(rows)["holder"]["cgroup"]["id"] == played.holder.id


@pytest.mark.kernels("6.1")
def test_a_hundred_starts_and_stops_under_a_storm(guest):
    cgroup, runs_with_waits = guest.cgroup("storm"), 0
    with storm(cgroup, "pipe", 2):
        for _ in range(100):
            run = events.parse(guest.run("lockblame run --duration 100ms --min-wait 0"))
            assert run[-1]["lockblame"]["phase"] == "stopped"
            rows = events.select(run, of(cgroup, {"type": "contention",
                                                  "lock.name": "pipe_inode_info.mutex"}))
            runs_with_waits += bool(rows)
            # Only two threads contend, so their waits add up to at most twice the window.
            assert all(events.total_ns(rows) <= 2 * row["interval_ns"] for row in rows)
    assert runs_with_waits >= 90


@pytest.mark.parametrize("upset", [
    "cd /sys/devices/system/cpu; for on in 0 1; do echo $on | tee cpu{1,3}/online; done",
    "modprobe veth; modprobe -r veth; modprobe dummy; modprobe -r dummy",
    "date -s '+1 day'; date -s '-2 days'",
], ids=["hot-plug", "modules", "clock"])
@pytest.mark.kernels("6.1", "7.3")
def test_a_wait_across_an_upset_keeps_its_length(guest, upset):
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    with Watcher(guest) as watcher, storm(guest.cgroup("storm"), "mmap", 2):
        job = guest.start(f"lockload hold file 5000 {holder} {waiter}")
        watcher.wait_for(of(waiter, {"stall.state": "ongoing", "lock.name": "inode.i_rwsem"}))
        guest.run(upset)
        elapsed = int(job.result())
        watcher.catch_up()
    rows = watcher.rows_of(waiter, "inode.i_rwsem")
    assert 4990 * MS <= events.total_ns(rows) <= elapsed
    assert events.time_by(rows, "holder.cgroup.id").most_common(1)[0][0] == holder.id
    assert all(0 < row["interval_ns"] < 60_000 * MS for row in watcher.rows())


def test_preempt_rt():
    with Guest(kernels.fetch("6.1-rt")) as guest:
        reader = guest.cgroup("reader")
        with Trace(guest, "--interval", "60m", *UNFOLDED) as trace:
            mutex, readers = hold(guest, "pipe", 400), hold(guest, "dir", 400)
            # On PREEMPT_RT, a reader behind a writer waits for an rt-mutex inside its wait for the
            # rwsem. The agent must count these nested waits as one.
            writer = guest.cgroup("writer")
            holding = guest.start(f"mkdir rt; lockload hold dir 4000 - {writer} 1 rt")
            trace.wait_for(of(writer, {"stall.state": "ongoing", "lock.kind": "rwlock-rt"}))
            guest.run(inside(reader, "ls rt/*"))
            holding.result()
            guest.run("for kind in futex mmap dir timer; do lockload storm $kind 2 4; done")
        assert not KERNEL_COMPLAINT.search(guest.console)
        seen = trace.rows()
    for played, kind, name in ((mutex, "rt-mutex", "pipe_inode_info.mutex"),
                               (readers, "rwlock-rt", "inode.i_rwsem")):
        rows = events.select(seen, of(played.waiter, {"lock.kind": kind, "lock.name": name}))
        assert 400 * MS <= events.total_ns(rows) <= played.elapsed_ns[0]
        assert events.heaviest(rows)["holder"]["cgroup"]["id"] == played.holder.id
        assert "mutex" not in events.heaviest(rows)["waiter"]["caller"]
    nested = events.select(seen, of(reader, {"lock.name": "inode.i_rwsem"}))
    assert set(events.time_by(nested, "lock.kind")) == {"rwlock-rt"}
    assert events.count(nested) == 1
