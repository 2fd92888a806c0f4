"""Runs a workload while both the agent and ftrace watch it, so that the two can be compared."""
import itertools
from dataclasses import dataclass

from lab import events
from lab.guest import Cgroup, wait_for
from lab.scenes import of
from lab.trace import Trace
from referee import record, truth
from referee.truth import History, Kind

WINDOW_MS = 1000
# The keys are the locks' names in lockblame's events. Each value has a glob that matches the same
# lock's name in lockdep, and the lock's kind.
LOCKS = {
    "address_space.i_mmap_rwsem": ("&mapping->i_mmap_rwsem", Kind.SLEEPS),
    "cgroup_mutex": ("cgroup_mutex", Kind.SLEEPS),
    "cgroup_threadgroup_rwsem": ("cgroup_threadgroup_rwsem", Kind.PER_CPU),
    "inode.i_rwsem": ("*->i_mutex_*key", Kind.SLEEPS),
    "kernfs_root.kernfs_rwsem": ("&root->kernfs_rwsem", Kind.SLEEPS),
    "mm_struct.mmap_lock": ("*mmap_lock", Kind.SLEEPS),
    "namespace_sem": ("namespace_sem", Kind.SLEEPS),
    "pipe_inode_info.mutex": ("&pipe->mutex", Kind.SLEEPS),
    "rtnl_mutex": ("rtnl_mutex", Kind.SLEEPS),
    "super_block.s_umount": ("&type->s_umount_key*", Kind.SLEEPS),
    "zone.lock": ("&zone->lock", Kind.SPINS),
}


@dataclass
class Hearing:
    histories: list[History]
    blamed: dict[int, int]  # the ns that the agent blamed on each holder, by cgroup id
    reported_ns: int  # all of the victim's waiting, with a holder or not


class Judge:
    """Runs a script, and collects both the kernel's record of a lock and the agent's blame for it.

    The guest is slow, so the agent watches only the cgroups that `cgroup()` has made.
    """

    def __init__(self, recorder: record.Recorder, agent: Trace, parent: Cgroup):
        self.recorder, self._agent, self._parent = recorder, agent, parent
        self._numbers = itertools.count()

    def cgroup(self, name: str) -> Cgroup:
        return self._parent.child(f"{name}{next(self._numbers)}")

    def _catch_up(self) -> None:
        """Returns when the agent has written the rows of everything that has happened so far.

        It stages a wait that is longer than a window, and so has rows in two windows. Once a row of
        the second window has come, the first window has been written in full.
        """
        marker = self.cgroup("marker")
        marker.guest.run(f"lockload hold pipe {WINDOW_MS + 500} - {marker}")
        rows = of(marker, {"lock.kind": "mutex"})
        wait_for(lambda: len(events.time_by(self._agent.rows(rows), "@timestamp")) > 1, "windows")

    def hear(self, lock: str, victim: Cgroup, script: str) -> Hearing:
        name, kind = LOCKS[lock]
        with self.recorder.recording(name) as trace:
            victim.guest.run(script, timeout=900)
        self._catch_up()
        rows = self._agent.rows(of(victim, {"lock.name": lock}))
        blamed = events.time_by(rows, "holder.cgroup.id")
        return Hearing(truth.histories(record.read(trace), kind),
                       {int(cgroup): time for cgroup, time in blamed.items() if cgroup},
                       events.total_ns(rows))
