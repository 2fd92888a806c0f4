"""Replayed incidents: the victim's lock has its name, and the culprit the blame."""
import pytest

from lab import events
from lab.kernels import faults_under_kernfs_rwsem
from lab.scenes import bystander

# Each script's lock, and the kernels on which the incident occurs.
INCIDENTS = {
    "cgroup_mutex": ("cgroup_mutex", lambda version: True),
    "dir_rwsem": ("inode.i_rwsem", lambda version: True),
    "i_mmap_rwsem": ("address_space.i_mmap_rwsem", lambda version: True),
    "kernfs_stalled_reader": ("kernfs_root.kernfs_rwsem", faults_under_kernfs_rwsem),
    "mmap_lock": ("mm_struct.mmap_lock", lambda version: True),
    "namespace_sem": ("namespace_sem", lambda version: True),
    "rtnl_mutex": ("rtnl_mutex", lambda version: True),
    "s_umount": ("super_block.s_umount", lambda version: True),
    "throttled_holder": ("inode.i_rwsem", lambda version: version < (6, 18)),
    "zone_lock": ("zone.lock", lambda version: True),
}
INSTANCES = {"i_mmap_rwsem": "shared.db", "mmap_lock": "victim", "s_umount": "tmpfs"}
ENOUGH_WAITS = 5


@pytest.mark.parametrize("incident", INCIDENTS)
def test_incident(guest, watcher, figure, incident):
    lock, occurs = INCIDENTS[incident]
    if not occurs(guest.kernel.version):
        pytest.skip(f"{incident} does not occur on Linux {guest.kernel.release}")
    culprit, victim, busy = (guest.cgroup(name) for name in ("culprit", "victim", "bystander"))
    with bystander(busy):
        # Whether emulated CPUs collide is up to the builder's scheduler, so play until they have.
        for seconds in range(4, 24, 2):
            guest.run(f"/run/lab/incidents/{incident}.sh {culprit} {victim} {seconds}")
            watcher.catch_up()
            rows = watcher.rows_of(victim, lock)
            neighbours = events.select(rows, {"relation": "neighbour"})
            if events.count(neighbours) >= ENOUGH_WAITS:
                break

    blame = events.time_by(rows, "holder.cgroup.id")
    total = events.total_ns(rows)
    figure(f"{incident}: culprit {blame[culprit.id] / total:.0%}, "
           f"unknown {blame[None] / total:.0%} of {total / 1e6:.0f} ms")
    assert events.time_by(neighbours, "holder.cgroup.id").most_common(1)[0][0] == culprit.id
    assert events.select(rows, {"holder.cgroup.id": busy.id}) == []
    if incident in INSTANCES:
        assert events.heaviest(neighbours)["lock"]["instance"] == INSTANCES[incident]
