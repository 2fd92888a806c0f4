"""Tasks that were stuck before the agent started, and tasks that only look stuck."""
import datetime

from lab import events
from lab.scenes import MS, inside, mounted, of, running
from lab.trace import UNFOLDED, Trace

FOR_EVER = 600000
RESTING = """python3 -ISc 'import ctypes, fcntl, os, select, socket, time
def rest(how): os.fork() or how()
fcntl.lockf(lock := open("/tmp/rest.lock", "w"), fcntl.LOCK_EX); os.mkfifo("/tmp/rest.fifo")
rest(lambda: fcntl.lockf(lock, fcntl.LOCK_EX))
rest(lambda: os.read(os.pipe()[0], 1))
rest(lambda: select.select([], [], []))
rest(lambda: socket.create_server(("127.0.0.1", 0)).accept())
rest(lambda: os.posix_spawn("/bin/true", ["true"], {},
                            file_actions=[(os.POSIX_SPAWN_OPEN, 0, "/tmp/rest.fifo", 0, 0)]))
time.sleep(600)'"""


def moment(event):
    return datetime.datetime.fromisoformat(event["@timestamp"])


def await_sleep(guest, cgroup, where):
    guest.run(f"""until for task in $(< {cgroup}/cgroup.threads); do cat /proc/$task/wchan; done |
                        grep -E '{where}'; do sleep 0.1; done""")


def kill(guest, *cgroups):
    for cgroup in cgroups:
        guest.run(f"""echo 1 > {cgroup}/cgroup.kill
                      while grep -q . {cgroup}/cgroup.procs; do sleep 0.1; done""")


def test_those_who_were_stuck_first_are_reported_at_once(guest, figure):
    holder, on_mutex, on_rwsem, on_freeze, server, on_fuse = map(guest.cgroup, (
        "holder", "mutex", "rwsem", "freeze", "server", "fuse"))
    with mounted(guest, "ext4") as folder:
        guest.start(f"lockload hold pipe {FOR_EVER} {holder} {on_mutex} 3")
        guest.start(f"lockload hold file {FOR_EVER} {holder} {on_rwsem} 3")
        fuse = guest.start(f"exec /run/lab/hangs/fuse_server_stopped.sh {server} {on_fuse} 600")
        guest.run(f"fsfreeze -f {folder}")
        guest.start(inside(on_freeze, f"touch {folder}/new"))
        try:
            await_sleep(guest, on_freeze, "percpu")
            await_sleep(guest, server, "signal")
            guest.run("sleep 1")
            with Trace(guest, *UNFOLDED, own_pids=True) as trace:
                found = {cgroup: trace.wait_for(of(cgroup, {"hang.inherited": True}))
                         for cgroup in (on_mutex, on_rwsem, on_freeze, on_fuse)}
            report = guest.run("lockblame report --duration 3s")
            of_locks = guest.run("lockblame report --duration 1s --waits locks --format csv")
        finally:
            guest.run(f"fsfreeze -u {folder}; pkill -P {fuse.pid} -x sleep")
            kill(guest, holder, server, on_freeze)
    delay = max(map(moment, found.values())) - moment(trace.events[0])
    figure(f"inherited hangs: all within {delay.total_seconds():.2f} s of the start")
    assert delay.total_seconds() < 3
    for hang in found.values():
        assert hang["waiter"]["stack"] and hang["hang"]["duration_ns"] >= 1000 * MS
    for cgroup, lock in ((on_mutex, "pipe_inode_info.mutex"), (on_rwsem, "inode.i_rwsem")):
        hang = found[cgroup]
        assert (hang["lock"]["name"], hang["holder"]["cgroup"]["id"]) == (lock, holder.id)
        assert not trace.blocking(of(cgroup))
        assert hang["hang"]["waiters"] == 3, trace.hangs(of(cgroup))
    assert found[on_freeze]["cause"]["kind"] == "frozen-fs" and "holder" not in found[on_freeze]
    assert found[on_fuse]["holder"]["cgroup"]["id"] == server.id
    assert "stuck for at least" in report.split("\n")[0]
    assert all(cgroup.path in report for cgroup in found)
    assert not any(cgroup.path in of_locks for cgroup in found)


def test_those_who_wait_for_work_are_not_blocked(guest):
    early, late, paused = map(guest.cgroup, ("early", "late", "paused"))
    guest.start(inside(early, RESTING.replace("rest.", "early.")))
    await_sleep(guest, early, "clone|vfork")
    with running(guest, inside(paused, "lockload storm fsync 600 2")):
        with Trace(guest, "--interval", "1s", *UNFOLDED) as trace:
            guest.start(inside(late, RESTING))
            await_sleep(guest, late, "clone|vfork")
            guest.run(f"echo 1 > {paused}/cgroup.freeze; sleep 5; echo 0 > {paused}/cgroup.freeze")
    kill(guest, early, late)
    assert trace.hangs() == [] and not {"culprit", "suspect"} & trace.verdict().keys()
    for cgroup in (early, late, paused):
        assert events.total_ns(trace.blocking(of(cgroup))) < 500 * MS
