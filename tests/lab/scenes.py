"""Workloads in a guest that several suites play, and the agent that watches them."""
import contextlib
from dataclasses import dataclass
from typing import Any, Iterator

from lab.events import Event
from lab.guest import Cgroup, Guest, Job
from lab.trace import UNFOLDED, Trace

MS = 1_000_000
# For each file system: how to mount one on $fs, and the slab cache of its inodes.
MOUNTS = {
    "ext4": ("truncate -s 32M $fs.img; mkfs.ext4 -q $fs.img; mount -o loop $fs.img $fs",
             "ext4_inode_cache"),
    "xfs": ("truncate -s 300M $fs.img; mkfs.xfs -q -l size=64m $fs.img; mount -o loop $fs.img $fs",
            "xfs_inode"),
    "overlay": ("mkdir $fs.l $fs.u $fs.w; "
                "mount -t overlay -o lowerdir=$fs.l,upperdir=$fs.u,workdir=$fs.w none $fs",
                "ovl_inode"),
}


def of(cgroup: Cgroup, where: dict[str, Any] | None = None) -> dict[str, Any]:
    """Selects the events whose waiter is this cgroup."""
    return {"waiter.cgroup.id": cgroup.id, **(where or {})}


def inside(cgroup: Cgroup, command: str) -> str:
    return f"echo 0 > {cgroup}/cgroup.procs; exec {command}"


@contextlib.contextmanager
def running(guest: Guest, script: str) -> Iterator[Job]:
    """Keeps a script, which must end in `exec`, running for the length of a `with` block."""
    job = guest.start(script)
    try:
        yield job
    finally:
        guest.run(f"kill {job.pid} || true")
        job.wait()


def storm(cgroup: Cgroup, kind: str, threads: int = 4,
          folder: str = "/tmp") -> contextlib.AbstractContextManager[Job]:
    return running(cgroup.guest, inside(cgroup, f"lockload storm {kind} 3600 {threads} {folder}"))


@contextlib.contextmanager
def bystander(cgroup: Cgroup) -> Iterator[None]:
    """A busy neighbour that takes no lock, once it has started and has its pages."""
    with storm(cgroup, "none", threads=1) as job:
        cgroup.guest.run(f"""until [ "$(ls /proc/{job.pid}/task | wc -l)" = 2 ]; do sleep 0.1; done
                             sleep 0.2""")
        yield


@contextlib.contextmanager
def mounted(guest: Guest, fs: str) -> Iterator[str]:
    folder = guest.run("mktemp -d").strip()
    guest.run(f"modprobe -a loop {fs} crc32c_generic || true; fs={folder}; {MOUNTS[fs][0]}")
    yield folder
    guest.run(f"umount {folder}; rm -r {folder}*")


@dataclass
class Hold:
    holder: Cgroup
    waiter: Cgroup
    elapsed_ns: list[int]  # of each waiter's whole system call, by its own clock


def hold(guest: Guest, kind: str, ms: int, waiters: int = 1, folder: str = "/tmp") -> Hold:
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    printed = guest.run(f"lockload hold {kind} {ms} {holder} {waiter} {waiters} {folder}")
    return Hold(holder, waiter, [int(line) for line in printed.split()])


class Watcher(Trace):
    """An agent with short windows and no folding, whose events can be read while it runs."""

    def __init__(self, guest: Guest, *options: object, own_pids: bool = False):
        super().__init__(guest, "--interval", "500ms", *UNFOLDED, *options, own_pids=own_pids)

    def catch_up(self) -> None:
        """Returns once all that has happened is written: the window after next has then begun."""
        for _ in range(2):
            marker = self.guest.cgroup("marker")
            self.guest.run(f"lockload hold pipe 1 - {marker}")
            self.wait_for(of(marker, {"type": "contention"}))

    def rows_of(self, cgroup: Cgroup, lock: str) -> list[Event]:
        return self.rows(of(cgroup, {"lock.name": lock}))

    def rows_without_a_lock(self, cgroup: Cgroup) -> list[Event]:
        """When the probes' table of rows is full, some waits keep their waiter but not their lock.

        Which waits do so depends on how the locks' addresses hash, so it changes from run to run.
        """
        return self.rows(of(cgroup, {"lock": None}))
