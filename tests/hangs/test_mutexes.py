"""A program's own mutexes: deadlocks, owners that are stuck, and threads that are only idle."""
import pytest

from lab.scenes import of
from lab.stage import SECONDS


@pytest.mark.parametrize("kind", ["plain", "recursive", "checking", "robust", "inheriting"])
def test_a_deadlock_names_both_threads(stage, kind):
    shop, = stage.cgroups("shop")
    stage.python(shop, f"""
        first, second = Mutex("{kind}"), Mutex("{kind}")
        def take(name, one, other, rival, pause):
            one.lock(); announce(name); wait_for(rival); time.sleep(pause); other.lock()
        in_thread("orders", lambda: take("orders", first, second, "stock", 0))
        in_thread("stock", lambda: take("stock", second, first, "orders", .3))
        signal.pause()""")
    stage.ongoing_hang(shop, "program-lock", hang__deadlock=True)
    message = stage.assert_leads(shop, "program-lock", culprit=shop)["message"]
    assert all(words in message for words in ("This is a deadlock", "(orders)", "(stock)"))


@pytest.mark.parametrize("work", ["time.sleep(SECONDS)", "compute()"],
                         ids=["sleeps", "computes"])
def test_an_owner_that_keeps_the_mutex_is_named_in_its_own_pid_namespace(stage, work):
    shop, = stage.cgroups("shop")
    by_its_clock = stage.python(shop, f"""
        assert libc.unshare(0x20000000) == 0  # CLONE_NEWPID
        if os.fork(): sys.exit(os.wait()[1])
        def compute(until=time.monotonic() + SECONDS):
            while time.monotonic() < until: pass
        mutex = Mutex()
        def own(): mutex.lock(); announce("locked"); time.sleep(.1); {work}; mutex.unlock()
        in_thread("report", own); wait_for("locked")
        with clock(): mutex.lock()""").result()
    assert "(report)" in stage.assert_leads(shop, "program-lock", culprit=shop)["message"]
    stage.assert_time(shop, "program-lock", int(by_its_clock))


def test_200_threads_behind_one_that_is_stuck_on_nfs_are_one_incident(stage):
    shop, = stage.cgroups("shop")
    with stage.dead_nfs_mount() as mount:
        stage.python(shop, f"""
            import threading
            mutex, go = Mutex(), threading.Event()
            def work(): go.wait(); mutex.lock(); mutex.unlock()
            workers = [in_thread("worker", work) for _ in range(200)]
            mutex.lock(); go.set(); os.path.exists("{mount}"); mutex.unlock(); signal.pause()""")
        stage.ongoing_hang(shop, "program-lock", hang__waiters=200, holder__cause__kind="nfs")
        stage.guest.run("sleep 2")
    assert stage.assert_leads(shop, "nfs")["incidents"] == 1
    assert {each["cause"]["kind"] for each in stage.watcher.incidents(of(shop))} == {"nfs"}


@pytest.mark.parametrize("kind", ["plain", "shared"])
def test_a_forged_owner_names_no_neighbour(stage, kind):
    neighbour, forger = stage.cgroups("neighbour", "forger")
    target = stage.shell(neighbour, "exec sleep 999")
    stage.python(forger, f"""
        mutex = Mutex("{kind}"); mutex.lock(); mutex.words[2] = {target.pid}
        announce("forged"); mutex.lock()""")
    stage.wait_for("forged")
    stage.guest.run(f"sleep {SECONDS}")
    if kind == "plain":
        stage.assert_leads(forger, "program-lock")
    else:
        stage.assert_nothing_is_said(forger)
    assert not [event for event in stage.watcher.events
                if event.get("waiter", {}).get("name") == forger.path
                and event.get("cause", {}).get("kind") == "program-lock"
                and neighbour.path in str(event)]


def test_idle_threads_raise_nothing(stage):
    pool, = stage.cgroups("pool")
    stage.python(pool, """
        import ctypes, select
        # One worker waits for a client, and the others wait for their turn to do so.
        door, turn = socket.create_server(("127.0.0.1", 0)), Mutex()
        for _ in range(4): in_thread("acceptor", lambda: (turn.lock(), door.accept()))
        guard, condition = Mutex(), (ctypes.c_long * 8)()
        def await_work(): guard.lock(); libc.pthread_cond_wait(condition, guard.words)
        for _ in range(4): in_thread("sleeper", await_work)
        # The main thread parks a helper on a mutex, and goes on with its event loop.
        gate = Mutex(); gate.lock(); in_thread("parked", gate.lock)
        events = select.epoll(); announce("idle")
        while True: events.poll(.1)""")
    stage.wait_for("idle")
    stage.guest.run(f"sleep {SECONDS}")
    stage.assert_nothing_is_said(pool)
