"""Blame goes to whoever held the lock, and to nobody else."""
import pytest

from lab import events
from lab.guest import wait_for
from lab.kernels import FAULTS_UNDER_KERNFS_RWSEM
from lab.scenes import MS, hold, inside, of, running, storm

# This command lists a directory. The tests run it when a writer is already queued for the
# directory's lock, so it sleeps behind that writer, in a sleep that a fatal signal can end.
LISTER = "python3 -ISc 'import os, signal, sys; {}; os.listdir(sys.argv[1])' {}"


def test_fifty_waiters_are_one_stall_and_do_not_blame_each_other(guest, watcher, figure):
    played = hold(guest, "pipe", 6000, waiters=50)
    watcher.catch_up()
    stalls = watcher.stalls(of(played.waiter, {"lock.kind": "mutex"}))
    crowded = events.select(stalls, {"stall.state": "ongoing", "stall.waiters": 50})
    assert crowded[0]["holder"]["cgroup"]["id"] == played.holder.id
    assert crowded[0]["holder"]["stack"][0].startswith("handle_userfault")
    assert stalls[0]["stall"]["duration_ns"] < 1100 * MS
    assert len(stalls) <= 15
    rows = watcher.rows_of(played.waiter, "pipe_inode_info.mutex")
    share = events.time_by(rows, "holder.cgroup.id")[played.holder.id] / events.total_ns(rows)
    figure(f"fifty waiters: {share:.1%} on the culprit, {len(stalls)} stall events")
    assert events.count(rows) == 50 and share >= 0.9


def test_false_wakers_get_no_blame(guest, watcher):
    holder, writer, killed, timed, killer, arriving, busy = (
        guest.cgroup(name) for name in
        ("holder", "writer", "killed", "timed", "killer", "arriving", "bystander"))
    stuck = {"stall.state": "ongoing", "lock.name": "inode.i_rwsem"}
    with running(guest, f"mkdir false; exec lockload hold dir 600000 {holder} {writer} 1 false"
                 ) as holding, storm(busy, "none"):
        watcher.wait_for(of(writer, stuck))
        victim = guest.start(inside(killed, LISTER.format("pass", "false/*")))
        watcher.wait_for(of(killed, stuck))
        guest.run(f"echo 0 > {killer}/cgroup.procs; kill -KILL {victim.pid}")
        guest.start(inside(timed, LISTER.format("signal.alarm(2)", "false/*"))).wait()
        with running(guest, inside(arriving, "ls false/*")):
            watcher.wait_for(of(arriving, stuck))
        guest.run(f"pkill -P {holding.pid} -x holder")
        holding.wait()
    watcher.catch_up()
    for waiter in (writer, killed, timed):
        rows = [row for row in watcher.rows_of(waiter, "inode.i_rwsem")
                if row["lock"]["instance"].startswith("lockload.")]
        assert events.count(rows) >= 1
        assert set(events.time_by(rows, "holder.cgroup.id")) <= {None, holder.id}
    assert watcher.rows(of(writer, {"lock.name": "inode.i_rwsem", "holder.cgroup.id": holder.id}))


def test_two_holders_in_turn_each_get_their_share(guest, watcher, figure):
    short, long, victim = (guest.cgroup(name) for name in ("short", "long", "victim"))
    guest.run(f"""for _ in {{1..8}}; do
                    lockload hold file 100 {short} {victim}; lockload hold file 300 {long} {victim}
                  done > /lab/elapsed""")
    elapsed = [int(line) for line in (guest.shared / "elapsed").read_text().split()]
    watcher.catch_up()
    blame = events.time_by(watcher.rows_of(victim, "inode.i_rwsem"), "holder.cgroup.id")
    share = blame[short.id] / (blame[short.id] + blame[long.id])
    expected = sum(elapsed[0::2]) / sum(elapsed)
    figure(f"two holders: {share:.1%} for one that caused {expected:.1%}")
    assert share == pytest.approx(expected, rel=0.1)
    assert blame[short.id] >= 0.9 * 8 * 100 * MS and blame[long.id] >= 0.9 * 8 * 300 * MS


def test_a_chain_of_two_locks_leads_to_the_root_cause(guest, watcher):
    root, middle, victim = (guest.cgroup(name) for name in ("root", "middle", "victim"))
    guest.run(f"lockload chain 1500 {root} {middle} {victim}")
    watcher.catch_up()
    stall = watcher.stalls(of(victim, {"stall.state": "ongoing", "lock.kind": "mutex"}))[0]
    assert (stall["holder"]["cgroup"]["id"], stall["holder"]["state"]) == (middle.id, "blocked")
    cause = stall["root_cause"]
    assert (cause["cgroup"]["id"], cause["state"]) == (root.id, "sleeping")
    assert (cause["lock"]["name"], cause["caller"]) == ("inode.i_rwsem", "handle_userfault")
    assert "deadlock" not in stall["stall"]
    rows = watcher.rows_of(victim, "pipe_inode_info.mutex")
    assert events.heaviest(rows)["holder"]["cgroup"]["id"] == middle.id


@pytest.mark.kernels("6.1", "6.12")
def test_a_throttled_holder_of_cgroup_mutex_does_not_silence_the_agent(guest, watcher):
    lock = "cgroup_mutex" if guest.kernel.lists_data else "@cgroup_kn_lock_live"
    slow, victim = guest.cgroup("throttled"), guest.cgroup("victim")
    with storm(slow, "mkdir", 1, str(slow)), storm(victim, "mkdir", 1, str(victim)):
        guest.run(f"echo '1000 250000' > {slow}/cpu.max")
        stall = watcher.wait_for(of(victim, {"lock.name": lock,
                                             "holder.state": "throttled"}))
        guest.run(f"echo max > {slow}/cpu.max")
    assert stall["stall"]["state"] == "ongoing" and stall["holder"]["cgroup"]["id"] == slow.id
    assert stall["holder"]["stack"]


@pytest.mark.kernels("7.3")
def test_a_stall_is_reported_while_a_walk_of_cgroupfs_is_blocked(guest, watcher):
    holder, other, walker = (guest.cgroup(name) for name in ("holder", "other", "walker"))
    stuck = {"stall.state": "ongoing", "lock.name": "inode.i_rwsem"}
    with running(guest, f"exec lockload hold dir 600000 {holder} {other} 1 {holder}") as holding:
        watcher.wait_for(of(other, stuck))
        walk = guest.start(inside(walker, "find /sys/fs/cgroup"))
        stall = watcher.wait_for(of(walker, stuck))
        assert not walk.done
        guest.run(f"pkill -P {holding.pid} -x holder")
    assert stall["waiter"]["cgroup"]["path"] == walker.path
    walk.wait()


@pytest.mark.kernels(FAULTS_UNDER_KERNFS_RWSEM)
def test_a_stall_is_reported_while_all_of_cgroupfs_is_blocked(guest, watcher):
    holder, victim, other, reading = map(guest.cgroup, ("holder", "victim", "other", "reading"))
    with running(guest, f"exec lockload hold dir 600000 {holder} {other} 1 {holder}") as holding:
        watcher.wait_for(of(other, {"stall.state": "ongoing", "lock.name": "inode.i_rwsem"}))
        # All of a cgroup's waits for one lock share one stall, whose events name only one thread.
        # In the root cgroup that could be one of the agent's own, so `cat` gets a cgroup to itself.
        reader = guest.start(f"""echo 0 > {reading}/cgroup.procs; echo ready
                                 until [ -e go ]; do sleep 0.1; done; cat {other}/cgroup.stat""")
        wait_for(lambda: reader.stdout, "the reader")
        maker = guest.start(inside(victim, f"mkdir {victim}/child"))
        stall = watcher.wait_for(of(victim, {"lock.name": "kernfs_root.kernfs_rwsem",
                                             "stall.state": "ongoing"}))
        guest.run("touch go")
        wait_for(lambda: watcher.stalls({"waiter.process.name": "cat"}), "the reader to block")
        assert not maker.done and not reader.done
        guest.run(f"pkill -P {holding.pid} -x holder")
    ended = watcher.wait_for({"stall.id": stall["stall"]["id"], "stall.state": "ended"})
    assert ended["waiter"]["cgroup"]["id"] == victim.id
    assert {events.field(stall, "holder.cgroup.id"),
            events.field(ended, "holder.cgroup.id")} <= {None, holder.id}
