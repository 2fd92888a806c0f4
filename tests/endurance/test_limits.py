"""Loads that overflow the agent's tables: too many cgroups, waiters, locks and rows."""
import pytest

from lab import events
from lab.scenes import MS, Watcher, hold, of, storm
from lab.trace import UNFOLDED, Trace

WAIT_SLOTS = 8192
LOCK_HISTORIES = 4096
# The six files that the agent keeps open for each workload while it lives.
WATCHED_FILES = "(cpu|io|memory).pressure|cpu.stat|cpu.max|memory.current"


def recovers(guest, watcher):
    played = hold(guest, "file", 400)
    watcher.catch_up()
    rows = watcher.rows_of(played.waiter, "inode.i_rwsem")
    return events.time_by(rows, "holder.cgroup.id")[played.holder.id] >= 380 * MS


@pytest.mark.kernels("6.12")
def test_cgroups_come_and_go_under_a_storm(guest, figure):
    parent = guest.cgroup("churn")
    churn = f"""python3 -ISc 'import os
for n in range(3000): os.mkdir(f"{parent}/c{{n}}"); os.rmdir(f"{parent}/c{{n}}")'"""
    with Watcher(guest) as watcher, storm(guest.cgroup("storm"), "pipe", 2):
        def footprint():
            guest.run(churn, timeout=900)
            watcher.catch_up()
            proc = f"/proc/{watcher.job.pid}"
            return [int(word) for word in guest.run(
                f"""awk '/VmRSS/ {{print $2}}' {proc}/status
                    ls -l {proc}/fd | grep -vcE '{WATCHED_FILES}'
                    ls -l {proc}/fd | grep -cE '{WATCHED_FILES}'""").split()]

        # The agent remembers the names of removed cgroups, up to a limit. Its memory grows until
        # the first rounds have reached that limit, so only the last two rounds are compared for
        # memory.
        rounds = [footprint() for _ in range(4)]
        figure(f"KiB and descriptors after each 3,000 cgroups: {rounds}")
        assert rounds[-1][0] < min(rounds[-2][0] + 512, 32 << 10)
        living = int(guest.run("find /sys/fs/cgroup -mindepth 1 -type d | wc -l"))
        assert rounds[-1][1] == rounds[0][1] and rounds[-1][2] <= 6 * living
        assert recovers(guest, watcher)


@pytest.mark.kernels("6.1")
def test_more_waiters_than_slots(guest):
    waiters = WAIT_SLOTS + 200
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    with Trace(guest, "--kind", "mutex", "--interval", "5s", *UNFOLDED) as trace:
        guest.run(f"lockload hold pipe 100 {holder} {waiter} {waiters}", timeout=1800)
        after = hold(guest, "pipe", 400)
    counted = events.count(trace.rows(of(waiter, {"lock.name": "pipe_inode_info.mutex"})))
    # The probes track each wait in progress in one slot of a table, and one cgroup may use only
    # three quarters of the slots. The waits that get no slot must be counted as lost.
    assert WAIT_SLOTS * 3 // 4 - 200 <= counted < waiters <= counted + trace.status["lost"]["waits"]
    assert events.total_ns(trace.rows(of(after.waiter))) >= 400 * MS


@pytest.mark.kernels("7.3")
def test_more_locks_than_histories(guest):
    locks = LOCK_HISTORIES + 200
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    with Watcher(guest, "--kind", "mutex,rwsem") as watcher:
        printed = guest.run(f"ulimit -n 16384; lockload hold pipes 500 {holder} {waiter} {locks}",
                            timeout=900)
        assert recovers(guest, watcher)
    # When the probes' table of rows is full, a row can lose its lock's address. A pipe's mutex is
    # then named after its slab cache, as "&kmalloc...". Selecting by name leaves out the other
    # waits that the threads have as they exit, whose rows may then name no lock at all.
    # A few of the pipes' waits can be in those rows too, so only the count includes them.
    names = ("pipe_inode_info.mutex", "&kmalloc")
    rows = [row for row in watcher.rows(of(waiter))
            if (events.field(row, "lock.name") or "").startswith(names)]
    assert events.count(rows + watcher.rows_without_a_lock(waiter)) >= locks
    elapsed = sum(map(int, printed.split()))
    assert events.total_ns(rows) == pytest.approx(elapsed, rel=0.05)
    pipes = events.select(rows, {"lock.name": "pipe_inode_info.mutex"})
    assert set(events.time_by(pipes, "holder.cgroup.id")) - {None} == {holder.id}


@pytest.mark.kernels("6.1")
def test_a_stopped_agent_loses_no_wait_though_its_rows_overflow(guest):
    parent = guest.cgroup("many")
    with Trace(guest, "--cgroup", parent, "--kind", "mutex", *UNFOLDED) as trace:
        trace.job.signal("STOP")
        printed = guest.run(f"""for n in {{1..300}}; do
            mkdir {parent}/$n; taskset -c 1 lockload hold pipe 10 - {parent}/$n; done""", 900)
        trace.job.signal("CONT")
    assert trace.status["lost"]["rows"] > 0 and trace.status["lost"]["waits"] == 0
    assert events.count(trace.rows()) >= 300
    assert 300 * 10 * MS <= events.total_ns(trace.rows()) <= sum(map(int, printed.split()))
