"""Scores the agent's blame in each scenario against the kernel's own record of the lock.

score.py defines precision and recall. Lockdep and KASAN check the probes during these tests too.
"""
import pytest

from lab.incidents import INCIDENTS
from lab.scenes import MS
from referee.score import score

SECONDS = 15
CASES = {name: (incident.lock, f"incidents/{name}.sh") for name, incident in INCIDENTS.items()} | {
    "lock_thief": ("namespace_sem", "wrong-blame/lock_thief.sh"),
    "stale_reader": ("inode.i_rwsem", "wrong-blame/stale_reader.sh"),
    "starved_waiter": ("inode.i_rwsem", "wrong-blame/starved_waiter.sh"),
    "many_locks": ("pipe_inode_info.mutex", "wrong-blame/many_locks.sh"),
    "grace_period": ("cgroup_threadgroup_rwsem", "wrong-blame/grace_period.sh"),
    "memory_high_holder": ("inode.i_rwsem", "hangs/memory_high_holder.sh"),
    "netns_churn": ("rtnl_mutex", "hangs/netns_churn.sh"),
    "ps_hangs": ("mm_struct.mmap_lock", "hangs/ps_hangs.sh"),
}
# An agent that blamed nobody would never be wrong, so recall has a minimum too: 80%, except in
# these cases. A spinlock does not record its owner (zone_lock). A wait for an RCU grace period has
# no holder (grace_period).
LEAST_RECALL = {"zone_lock": 0, "grace_period": 0}


def percent(share):
    return "none" if share is None else f"{share:.1%}"


@pytest.mark.parametrize("case", CASES)
def test_score(guest, judge, figure, case):
    if case == "grace_period" and guest.kernel.name != "6.1":
        pytest.skip("only Linux 6.1 traces a wait for a grace period: set LINUX=6.1")
    lock, script = CASES[case]
    cgroups = {name: judge.cgroup(name) for name in ("culprit", "victim", "third")}
    culprit, victim, third = cgroups.values()
    hearing = judge.hear(lock, victim,
                         f"LOCKS=100 /run/lab/{script} {culprit} {victim} {SECONDS} {third}")
    found = score(hearing.histories, int(victim.id), hearing.blamed)
    names = {int(cgroup.id): name for name, cgroup in cgroups.items()} | {1: "root"}
    parts = ", ".join(f"{names.get(cgroup, cgroup)} {found.blamed[cgroup] / MS:.0f}/"
                      f"{found.held_by[cgroup] / MS:.0f}/{found.possibly_held_by[cgroup] / MS:.0f}"
                      for cgroup, _ in (found.blamed + found.held_by).most_common())
    figure(f"{case}: precision {percent(found.precision)}, recall {percent(found.recall)}; "
           f"{found.waits} waits of {found.waited_ns / MS:.0f} ms, "
           f"{hearing.reported_ns / MS:.0f} reported; ms blamed/held/possibly held: {parts}")
    assert found.waits > 0 and hearing.reported_ns > 0
    assert found.on_strangers_ns == 0
    assert found.precision is None or found.precision >= 0.99
    if case == "starved_waiter":
        # The agent cannot see who takes a lock while the next waiter in line has no CPU. How much
        # of the holding falls in those periods is chance, so recall is judged on the other holds.
        assert any(history.starved for history in hearing.histories)
        visible = [history.without_holds_while_starved() for history in hearing.histories]
        found = score(visible, int(victim.id), hearing.blamed)
        figure(f"{case}: recall {percent(found.recall)} while the next waiter had a CPU")
    assert (found.recall or 0) >= LEAST_RECALL.get(case, 0.8)
