"""A few waits for things other than kernel locks. `./dev test hangs` covers the other kinds."""
from lab import events
from lab.scenes import MS, of
from lab.stage import Stage
from lab.trace import Trace

METRICS = "127.0.0.1:9464"


def test_a_stopped_fuse_server_is_named_while_its_client_hangs(guest):
    server, client = guest.cgroup("server"), guest.cgroup("client")
    guest.run("modprobe fuse")
    scrape = f"printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' | socat -t 30 - TCP:{METRICS},shut-none"
    with Trace(guest, "--cgroup", client, "--interval", "1s", "--min-wait", "0",
               "--metrics", METRICS, own_pids=True) as trace:
        job = guest.start(f"/run/lab/hangs/fuse_server_stopped.sh {server} {client} 5")
        hang = trace.wait_for(of(client, {"hang.state": "ongoing"}))
        page = guest.run(scrape)
        by_its_clock = int(job.result())
    assert hang["cause"]["kind"] == "fuse" and hang["hang"]["duration_ns"] < 3000 * MS
    assert (hang["holder"]["cgroup"]["id"], hang["holder"]["state"]) == (server.id, "stopped")
    on_server = trace.blocking({"holder.cgroup.id": server.id, "holder.evidence": "server"})
    assert 0.9 < events.total_ns(on_server) / by_its_clock < 1.1
    assert f'stuck_seconds{{waiter="{client.path}",what="fuse",culprit="{server.path}"}}' in page
    assert f'blocking_seconds_total{{waiter="{client.path}",cause="fuse"}}' in page
    assert "lockblame_stalls_ongoing 0" in page
    assert "live_stacks" in trace.status["features"]


def test_a_chain_runs_through_a_pipe_and_a_file_lock_to_a_deadlock(guest, watcher, figure):
    with Stage(watcher, figure) as stage:
        backup, collector, web = stage.cgroups("backup", "collector", "web")
        stage.python(backup, """
            fcntl.flock(os.open("store.lock", os.O_CREAT), fcntl.LOCK_EX); os.mkfifo("logs")
            announce("locked"); mutex = Mutex(); mutex.lock(); mutex.lock()""")
        stage.wait_for("locked")
        stage.shell(collector, "exec flock store.lock true < logs")
        stage.shell(web, "exec yes > logs")
        hang = stage.ongoing_hang(web, "pipe", hang__deadlock=True)
        assert (hang["holder"]["name"], hang["holder"]["cause"]["kind"]) == (collector.path,
                                                                             "file-lock")
        assert (hang["via"][0]["name"], hang["via"][0]["cause"]["kind"]) == (backup.path,
                                                                             "program-lock")
        incident = watcher.wait_for(of(web, {"type": "incident"}))
        assert (hang["root_cause"]["name"], incident["culprit"]["name"]) == (backup.path,) * 2
    assert "file_lock_tries" in watcher.status["features"]
