"""Runs test scenarios made of small Python programs in a guest, and checks the agent's findings."""
import contextlib
import shlex
import textwrap
from typing import Callable, Iterator

from lab import events
from lab.events import Event
from lab.guest import Cgroup, Job, wait_for
from lab.scenes import MS, Watcher, inside, of
from views.samples import lines, report_rows

SECONDS = 4
PRELUDE = f"""\
import fcntl, os, signal, socket, struct, sys, time
sys.path.append("/run/lab/hangs")
from actor import Mutex, announce, clock, fill, in_thread, libc, wait_for
SECONDS = {SECONDS}
"""
NFS_PORT = 20490
NFS_OPTIONS = (f"vers=3,proto=tcp,addr=127.0.0.1,port={NFS_PORT},mountport={NFS_PORT},"
               "mountproto=tcp,nolock,noacl,noac,hard")


class Stage:
    """One test scenario, with a working folder of its own in the guest.

    Leaving the `with` block kills every process in the cgroups that `cgroups()` has made.
    """

    def __init__(self, watcher: Watcher, figure: Callable[[str], None]):
        self.watcher, self.guest, self._figure = watcher, watcher.guest, figure
        self.folder = self.guest.run("mktemp -d").strip()
        self._cgroups: list[Cgroup] = []
        self._earlier = len(watcher.events)

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        self.end(*self._cgroups)
        self.guest.run(f"grep -o '{self.folder}/[^ ]*' /proc/mounts | xargs -r umount -lc || true")
        self.watcher.catch_up()

    def cgroups(self, *names: str) -> list[Cgroup]:
        made = [self.guest.cgroup(name) for name in names]
        self._cgroups += made
        return made

    def end(self, *cgroups: Cgroup) -> None:
        self.guest.run("\n".join(f"echo 1 > {each}/cgroup.kill" for each in cgroups))

    def shell(self, cgroup: Cgroup, script: str) -> Job:
        return self.guest.start(f"cd {self.folder}; echo 0 > {cgroup}/cgroup.procs\n{script}")

    def python(self, cgroup: Cgroup, *parts: str) -> Job:
        """Runs the joined `parts` as a Python program in `cgroup`, after the imports in PRELUDE."""
        code = PRELUDE + "\n".join(map(textwrap.dedent, parts))
        return self.guest.start(f"cd {self.folder}; "
                                + inside(cgroup, f"python3 -ISc {shlex.quote(code)}"))

    def wait_for(self, step: str) -> None:
        self.guest.run(f"until [ -e {self.folder}/{step}.done ]; do sleep 0.05; done")

    def announce(self, step: str) -> None:
        self.guest.run(f"touch {self.folder}/{step}.done")

    def mount_slow_fuse(self, server: Cgroup) -> Job:
        """Starts a slow FUSE server, which mounts `mnt` and then announces the step `mounted`."""
        self.guest.run("modprobe fuse")
        return self.python(server, """
            import fuse_server
            fuse_server.serve("mnt", SECONDS, lambda: announce("mounted"))""")

    @contextlib.contextmanager
    def dead_nfs_mount(self) -> Iterator[str]:
        """Yields an NFS mount whose server has been killed, so that every access to it hangs.

        Leaving the `with` block forces an unmount, which makes the hanging calls fail.
        """
        mount, (server,) = f"{self.folder}/volume", self.cgroups("nfsd")
        job = self.shell(server, f"exec python3 -IS /run/lab/hangs/nfs_server.py {NFS_PORT}")
        wait_for(lambda: job.stdout, "the NFS server")
        self.guest.run(f"""modprobe nfsv3; mkdir {mount}
                           mount -i -t nfs -o {NFS_OPTIONS} 127.0.0.1:/export {mount}""")
        self.end(server)
        self.watcher.catch_up()
        self._earlier = len(self.watcher.events)
        try:
            yield mount
        finally:
            self.guest.run(
                f"python3 -ISc 'import ctypes; ctypes.CDLL(None).umount2(b\"{mount}\", 3)'")

    def verdict(self) -> Event:
        """What `lockblame report --verdict` makes of all events since this scenario began."""
        self.watcher.catch_up()
        # Leave out the agent's `incident` events, because the last one of an earlier scenario can
        # arrive during this one. `report` finds the incidents again from the other events.
        evidence = [each for each in self.watcher.events[self._earlier:]
                    if each["type"] != "incident"]
        return report_rows("--verdict", stdin=lines(evidence))[0]

    def assert_leads(self, victim: Cgroup, what: str, culprit: Cgroup | None = None,
                     suspect: Cgroup | None = None) -> Event:
        """Asserts that the worst incident is `victim` waiting for `what`, and returns the verdict.

        The verdict must have the given culprit and suspect, and no incident of the victim may name
        any other.
        """
        verdict = self.verdict()
        said = tuple(verdict.get(key) for key in ("waiter", "what", "culprit", "suspect"))
        # A workload that is its own culprit is left out of the verdict's `culprit` field.
        neighbour = culprit.path if culprit and culprit is not victim else None
        assert said == (victim.path, what, neighbour, suspect and suspect.path), (
            verdict["message"], self.messages())
        guilty = {each.path for each in (culprit, suspect) if each}
        for incident in events.select(self.watcher.events[self._earlier:], of(victim)):
            if incident["type"] == "incident":
                named = {incident[role]["name"] for role in ("culprit", "suspect")
                         if role in incident}
                assert named <= guilty, incident
        return verdict

    def assert_time(self, victim: Cgroup, what: str, by_its_clock: int) -> None:
        total = events.total_ns(self.watcher.blocking(of(victim, {"cause.kind": what})))
        self._figure(f"{what}: {total / MS:.0f} ms, {total / by_its_clock:.2f} of its own clock")
        assert abs(total / by_its_clock - 1) <= 0.1, self.messages()

    def assert_nothing_is_said(self, *cgroups: Cgroup) -> None:
        self.watcher.catch_up()
        for cgroup in cgroups:
            assert self.watcher.hangs(of(cgroup)) + self.watcher.incidents(of(cgroup)) == []
            causes = events.time_by(self.watcher.blocking(of(cgroup)), "cause.kind")
            assert not causes.keys() & {"file-lock", "pipe", "program-lock"}

    def ongoing_hang(self, victim: Cgroup, what: str, **where: object) -> Event:
        """Waits for an event that says that `victim` is in a hang whose cause is `what`.

        `where` has further fields to match. A double underscore in a key stands for a dot.
        """
        wanted = {key.replace("__", "."): value for key, value in where.items()}
        return self.watcher.wait_for(
            of(victim, {"cause.kind": what, "hang.state": "ongoing", **wanted}), timeout=30)

    def messages(self) -> list[str]:
        return [event["message"] for event in self.watcher.events[self._earlier:]
                if event["type"] in ("hang", "incident")]
