"""Workloads that lay a false trail to a third party, or to the victim itself."""
import pytest

from lab import events
from lab.guest import wait_for
from lab.scenes import MS, inside, mounted, of, running, storm

ONGOING = {"stall.state": "ongoing"}


class Cast:
    def __init__(self, guest, watcher):
        self.guest, self.watcher = guest, watcher
        self.culprit, self.victim, self.third = (
            guest.cgroup(name) for name in ("culprit", "victim", "third"))

    def play(self, script, seconds):
        printed = self.guest.run(
            f"/run/lab/{script}.sh {self.culprit} {self.victim} {seconds} {self.third}")
        self.watcher.catch_up()
        return printed

    def rows(self, lock):
        return self.watcher.rows_of(self.victim, lock)


@pytest.fixture
def cast(guest, watcher):
    return Cast(guest, watcher)


def blame(rows):
    return events.time_by(rows, "holder.cgroup.id")


def test_a_thief_is_not_charged_for_the_hold_before_its_own(cast, figure):
    most_held = int(cast.play("wrong-blame/lock_thief", 5))
    rows = cast.rows("namespace_sem")
    figure(f"lock_thief: {blame(rows)[cast.third.id] / MS:.0f} ms on a thief that held it for at "
           f"most {most_held / MS:.0f}, of {events.total_ns(rows) / MS:.0f}")
    assert blame(rows)[cast.culprit.id] > 0
    assert blame(rows)[cast.third.id] <= min(most_held, 0.05 * events.total_ns(rows))


def test_namespaces_that_churn_are_not_the_victims_own_doing(cast, watcher):
    cast.play("hangs/netns_churn", 4)
    by_relation = events.time_by(watcher.rows(of(cast.victim)), "relation")
    assert by_relation["neighbour"] + by_relation["kernel"] > 0.3 * by_relation.total()
    assert by_relation["self"] == 0

    workers = [row for row in watcher.rows({"waiter.context": "task"})
               if (events.field(row, "waiter.process.name") or "").startswith("kworker/")]
    assert set(events.time_by(workers, "waiter.name")) == {"kernel"}
    assert set(events.time_by(workers, "relation")) - {"unknown"} == {"kernel"}
    for row in watcher.rows():
        if process := events.field(row, "holder.process"):
            assert process != row["waiter"].get("process")
            assert row["holder"]["name"] == "kernel" or not process["name"].startswith("kworker/")


@pytest.mark.kernels("6.1")
def test_ending_a_grace_period_is_no_release(cast):
    cast.play("wrong-blame/grace_period", 5)
    rows = cast.rows("cgroup_threadgroup_rwsem")
    assert events.time_by(rows, "unknown_reason")["rcu"] > 0.5 * events.total_ns(rows) > 0
    assert blame(rows)[cast.third.id] == 0


def test_a_reader_that_has_left_is_neither_holder_nor_suspect(cast, watcher):
    cast.play("wrong-blame/stale_reader", 6)
    stalls = watcher.stalls(of(cast.victim, {**ONGOING, "lock.name": "inode.i_rwsem"}))
    assert len({stall["stall"]["id"] for stall in stalls}) == 2
    assert not any("suspect" in stall for stall in stalls)
    assert {events.field(stall, "holder.cgroup.id") for stall in stalls} - {None} == {
        cast.culprit.id}
    rows = cast.rows("inode.i_rwsem")
    assert blame(rows)[cast.third.id] == 0
    assert blame(rows)[cast.culprit.id] > 0.6 * events.total_ns(rows)


def test_a_waiter_without_a_cpu_is_named_as_next_in_line(cast, watcher, figure):
    cast.play("wrong-blame/starved_waiter", 8)
    behind_the_third = watcher.stalls(of(cast.victim, {
        **ONGOING, "unknown_reason": "queue", "suspect.cgroup.id": cast.third.id}))
    assert behind_the_third, watcher.stalls(of(cast.victim))
    stall = behind_the_third[0]
    assert (stall["suspect"]["basis"], stall["suspect"]["state"]) == ("next", "preempted")
    assert stall["relation"] == "unknown" and cast.third.path in stall["message"]
    rows = cast.rows("inode.i_rwsem")
    queued = events.time_by(rows, "suspect.cgroup.id")[cast.third.id]
    figure(f"starved waiter: {queued / events.total_ns(rows):.0%} behind it, "
           f"{blame(rows)[cast.culprit.id] / events.total_ns(rows):.0%} on the busy writers")
    assert queued >= 100 * MS
    own = events.time_by(watcher.rows_of(cast.third, "inode.i_rwsem"), "unknown_reason")
    assert own["wakeup"] >= 100 * MS


def test_a_task_that_moves_itself_is_charged_where_it_took_the_lock(guest, cast, watcher):
    """From the culprit it only ever leaves, and in the third it only ever arrives."""
    hop = f"(echo 0 > {cast.culprit}/cgroup.procs; echo 0 > {cast.third}/cgroup.procs)"
    moves = {"lock.name": "cgroup_mutex", "holder.evidence": "release", "holder.syscall": "write"}
    with storm(cast.victim, "mkdir", 1, str(cast.victim)):
        with running(guest, f"while true; do {hop}; sleep 0.1; done"):
            wait_for(lambda: len(watcher.rows(of(cast.victim, moves))) >= 8, "waits behind moves")
    charged = blame(watcher.rows(of(cast.victim, moves)))
    assert charged[cast.third.id] < 0.1 * charged.total()


def test_a_slow_reader_of_a_percpu_rwsem_is_charged_and_not_the_writer(guest, cast, watcher):
    with mounted(guest, "ext4") as folder:
        with running(guest, f"exec lockload hold file 600000 {cast.culprit} - 0 {folder}") as slow:
            guest.run(f"""until [ $(pgrep -cwP {slow.pid} -x holder) = 2 ]; do sleep 0.1; done
                          sleep 0.5""")
            freezer = guest.start(inside(cast.third, f"fsfreeze -f {folder}"))
            guest.run(f"until grep -q '(fsfreeze) D' /proc/{freezer.pid}/stat; do sleep 0.1; done;"
                      "sleep 1")
            writer = guest.start(inside(cast.victim, f"touch {folder}/new"))
            stall = watcher.wait_for(of(cast.victim, {**ONGOING, "lock.kind": "percpu-rwsem"}))
            guest.run(f"sleep 2; pkill -P {slow.pid} -x holder")
            freezer.result()
            guest.run(inside(cast.third, f"fsfreeze -u {folder}"))
            writer.result()
    watcher.catch_up()
    assert stall["unknown_reason"] == "readers"
    # Once the reader has left, the freezer does keep the victim out.
    on_freezer = events.select(cast.rows("sb_writers.rw_sem"), {"holder.cgroup.id": cast.third.id})
    assert set(events.time_by(on_freezer, "holder.evidence")) <= {"freeze"}
    assert events.total_ns(on_freezer) < 0.3 * events.total_ns(cast.rows("sb_writers.rw_sem"))
    ended = watcher.wait_for({"stall.id": stall["stall"]["id"], "stall.state": "ended"})
    # Linux 6.1 does not always show which reader left. The freezer must not be named in its place.
    allowed = {cast.culprit.id, None} if guest.kernel.name == "6.1" else {cast.culprit.id}
    assert events.field(ended, "holder.cgroup.id") in allowed
