"""The replayed incidents of tests/workloads/incidents."""
from dataclasses import dataclass

from lab.kernels import FAULTS_UNDER_KERNFS_RWSEM, SUPPORTED


@dataclass(frozen=True)
class Incident:
    lock: str
    least_on_culprit: float  # of the victim's waiting, less its own waits for a CPU
    instance: str | None = None
    kernels: tuple[str, ...] = SUPPORTED  # on which it occurs
    # Whether the victim always loses enough time for an incident, which must then name the culprit.
    is_significant: bool = True


# Each floor is about half of the least share seen, since emulated CPUs are scheduled by chance.
INCIDENTS = {
    "cgroup_mutex": Incident("cgroup_mutex", 0.15),
    "dir_rwsem": Incident("inode.i_rwsem", 0.25),
    "i_mmap_rwsem": Incident("address_space.i_mmap_rwsem", 0.45, "shared.db"),
    "kernfs_stalled_reader": Incident("kernfs_root.kernfs_rwsem", 0.3,
                                      kernels=(FAULTS_UNDER_KERNFS_RWSEM,)),
    "mmap_lock": Incident("mm_struct.mmap_lock", 0.45, "victim"),
    "namespace_sem": Incident("namespace_sem", 0.25, is_significant=False),
    "rtnl_mutex": Incident("rtnl_mutex", 0.45),
    "s_umount": Incident("super_block.s_umount", 0.12, "tmpfs", is_significant=False),
    "throttled_holder": Incident("inode.i_rwsem", 0.3, kernels=("6.1", "6.12")),
    "zone_lock": Incident("zone.lock", 0.3, is_significant=False),
}
