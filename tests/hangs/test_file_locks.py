"""Waits for flock, POSIX and OFD locks and for leases, whether the waiter sleeps or retries."""
import pytest

from lab import events
from lab.scenes import MS, of
from lab.stage import SECONDS

OPEN = 'file = os.open("store.lock", os.O_RDWR | os.O_CREAT)'
TAKE = {"flock": "fcntl.flock(file, fcntl.LOCK_EX)",
        "posix": "fcntl.lockf(file, fcntl.LOCK_EX)",
        "ofd": 'fcntl.fcntl(file, fcntl.F_OFD_SETLKW, struct.pack("h30x", fcntl.F_WRLCK))'}
HOLD = 'announce("locked"); wait_for("waiting"); time.sleep(SECONDS); os.close(file)'


def waiting(step):
    return f'wait_for("locked"); announce("waiting")\nwith clock(): {step}'


@pytest.mark.parametrize("kind", TAKE)
def test_the_holder_and_the_file_are_named(stage, kind):
    backup, job, bystander = stage.cgroups("backup", "job", "bystander")
    stage.python(bystander, OPEN, "time.sleep(999)")
    stage.python(backup, OPEN, TAKE[kind], HOLD)
    by_its_clock = int(stage.python(job, OPEN, waiting(TAKE[kind])).result())
    verdict = stage.assert_leads(job, "file-lock", culprit=backup)
    assert f"{stage.folder}/store.lock" in verdict["message"]
    stage.assert_time(job, "file-lock", by_its_clock)


def test_the_holder_of_a_lease_is_named(stage):
    server, job = stage.cgroups("server", "job")
    stage.python(server, OPEN, """
        signal.signal(signal.SIGIO, signal.SIG_IGN)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)""", HOLD)
    by_its_clock = int(stage.python(job, waiting(OPEN)).result())
    assert "lease" in stage.assert_leads(job, "file-lock", culprit=server)["message"]
    stage.assert_time(job, "file-lock", by_its_clock)


def test_the_holder_is_whoever_has_the_file_and_not_whoever_asked(stage):
    launcher, heir, job = stage.cgroups("launcher", "heir", "job")
    stage.python(launcher, OPEN, TAKE["flock"], f"""
        if os.fork():
            os.close(file); announce("closed"); time.sleep(999)
        open("{heir}/cgroup.procs", "wb", 0).write(b"0"); wait_for("closed")""", HOLD)
    stage.python(job, OPEN, waiting(TAKE["flock"])).result()
    stage.assert_leads(job, "file-lock", culprit=heir)


def test_of_two_readers_neither_is_named(stage):
    first, second, job = stage.cgroups("first", "second", "job")
    read = "fcntl.lockf(file, fcntl.LOCK_SH)"
    stage.python(first, OPEN, read, 'announce("first"); wait_for("waiting"); time.sleep(SECONDS)',
                 "os.close(file)")
    stage.python(second, OPEN, 'wait_for("first")', read, HOLD)
    stage.python(job, OPEN, waiting(TAKE["posix"])).result()
    assert stage.ongoing_hang(job, "file-lock")["unknown_reason"] == "readers"


def test_a_second_reader_is_not_overlooked_behind_twenty_locks_of_the_first(stage):
    first, second, job = stage.cgroups("first", "second", "job")
    stage.python(first, OPEN, """
        for start in range(0, 40, 2): fcntl.lockf(file, fcntl.LOCK_SH, 1, start)
        announce("first"); wait_for("waiting"); time.sleep(SECONDS); os.close(file)""")
    stage.python(second, OPEN, 'wait_for("first"); fcntl.lockf(file, fcntl.LOCK_SH, 1, 50)', HOLD)
    stage.python(job, OPEN, waiting(TAKE["posix"])).result()
    assert stage.ongoing_hang(job, "file-lock")["unknown_reason"] == "readers"


def test_the_holder_of_twenty_locks_is_named(stage):
    backup, job = stage.cgroups("backup", "job")
    stage.python(backup, OPEN,
                 "for start in range(0, 40, 2): fcntl.lockf(file, fcntl.LOCK_EX, 1, start)", HOLD)
    stage.python(job, OPEN, waiting(TAKE["posix"])).result()
    stage.assert_leads(job, "file-lock", culprit=backup)


def test_a_lock_on_another_range_is_not_in_the_way(stage):
    bystander, backup, job = stage.cgroups("bystander", "backup", "job")
    stage.python(bystander, OPEN, 'fcntl.lockf(file, fcntl.LOCK_EX, 10); announce("first")',
                 "time.sleep(999)")
    take = "fcntl.lockf(file, fcntl.LOCK_EX, 10, 10)"
    stage.python(backup, OPEN, 'wait_for("first")', take, HOLD)
    stage.python(job, OPEN, waiting(take)).result()
    stage.assert_leads(job, "file-lock", culprit=backup)


def test_sqlite_behind_a_long_transaction(stage):
    backup, api = stage.cgroups("backup", "api")
    connect = 'import sqlite3; db = sqlite3.connect("shop.db", timeout=60, isolation_level=None)'
    stage.python(backup, connect, """
        db.execute("create table orders (id)"); db.execute("begin immediate")
        announce("locked"); wait_for("waiting"); time.sleep(SECONDS); db.execute("commit")""")
    insert = waiting('db.execute("insert into orders values (1)")')
    by_its_clock = int(stage.python(api, connect, insert).result())
    message = stage.assert_leads(api, "file-lock", culprit=backup)["message"]
    assert "shop.db" in message and "tries the lock again and again" in message
    stage.assert_time(api, "file-lock", by_its_clock)


def test_a_try_between_other_work_is_no_wait(stage):
    leader, worker = stage.cgroups("leader", "worker")
    stage.python(leader, OPEN, TAKE["posix"], 'announce("locked"); time.sleep(999)')
    stage.python(worker, OPEN, """
        wait_for("locked")
        for _ in range(60):
            try: fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError: os.pwrite(file, bytes(4096), 0); time.sleep(.05)""").result()
    stage.assert_nothing_is_said(worker)


def test_short_waits_add_up_to_an_incident(stage):
    backup, job = stage.cgroups("backup", "job")
    release = "fcntl.lockf(file, fcntl.LOCK_UN)"
    stage.python(backup, OPEN, 'announce("locked")',
                 f"while True: {TAKE['posix']}; time.sleep(.08); {release}; time.sleep(.01)")
    waits = stage.python(job, OPEN, f"""
        wait_for("locked")
        for _ in range(100):
            with clock(): {TAKE['posix']}
            {release}; time.sleep(.015)""").result()
    verdict = stage.verdict()
    assert (verdict["waiter"], verdict["what"]) == (job.path, "file-lock")
    assert verdict.get("culprit", verdict.get("suspect")) == backup.path
    stage.assert_time(job, "file-lock", sum(map(int, waits.split())))


def test_a_cycle_of_flocks_in_scripts_is_a_deadlock(stage):
    one, other = stage.cgroups("one", "other")
    for cgroup, own, wanted in ((one, "a", "b"), (other, "b", "a")):
        stage.shell(cgroup, f"""exec 8> {own}; flock 8; touch {own}.done
                                until [ -e {wanted}.done ]; do sleep 0.1; done
                                exec 9> {wanted}; flock 9; true""")
    hang = stage.ongoing_hang(one, "file-lock", hang__deadlock=True)
    assert hang["holder"]["name"] == other.path
    verdict = stage.verdict()
    assert "This is a deadlock" in verdict["message"] and "culprit" not in verdict


def test_a_standby_counts_only_from_when_its_leader_is_stopped(stage):
    service, = stage.cgroups("service")
    leader = stage.python(service, OPEN, TAKE["flock"], 'announce("locked"); time.sleep(999)')
    stage.python(service, OPEN, waiting(TAKE["flock"]))
    stage.wait_for("waiting")
    stage.guest.run(f"sleep {SECONDS}")
    stage.assert_nothing_is_said(service)
    stopped = stage.guest.run(f"""
        start=${{EPOCHREALTIME/.}}; kill -STOP {leader.pid}; sleep 6
        kill -KILL {leader.pid}; echo $((${{EPOCHREALTIME/.}} - start))""")
    assert "SIGCONT" in stage.assert_leads(service, "file-lock", culprit=service)["message"]
    stage.assert_time(service, "file-lock", int(stopped) * 1000)


def test_a_holder_that_is_stuck_leads_on_to_its_server(stage):
    server, backup, job = stage.cgroups("server", "backup", "job")
    stage.mount_slow_fuse(server)
    stage.python(backup, OPEN, 'wait_for("mounted")', TAKE["flock"], """
        announce("locked"); wait_for("waiting"); os.path.exists("mnt/slow"); os.close(file)""")
    stage.python(job, OPEN, waiting(TAKE["flock"])).result()
    assert stage.assert_leads(job, "file-lock", culprit=server)["incidents"] == 1


def test_a_lock_that_a_fuse_server_keeps_is_not_that_servers_fault(stage):
    server, job = stage.cgroups("server", "job")
    stage.mount_slow_fuse(server)
    stage.python(job, 'wait_for("mounted"); file = os.open("mnt/file", os.O_RDWR)',
                 TAKE["posix"]).result()
    assert "on another host" in stage.assert_leads(job, "file-lock")["message"]
    assert events.total_ns(stage.watcher.blocking(of(job, {"cause.kind": "fuse"}))) < 200 * MS
