"""The sinks and signals, with real receivers. The kernel does not matter to them."""
import json
import re

import pytest

from lab import events
from lab.guest import wait_for
from lab.paths import ROOT
from lab.scenes import mounted
from lab.trace import Trace
from views.metric_reference import metrics
from views.samples import BUSY_HOST, lines, report_rows

pytestmark = pytest.mark.kernels("6.12")

METRICS = "127.0.0.1:9464"
JOURNAL_SOCKET = "/run/systemd/journal/socket"
MANY_ROWS = "--interval=100ms --split=thread --stall=0 --min-wait=0"


class Place:
    """A folder that the guest writes and the test reads."""

    def __init__(self, guest, name):
        self.here = guest.shared / name
        self.here.mkdir()

    def __str__(self):
        return f"/lab/{self.here.name}"

    def text(self, file):
        return (self.here / file).read_text() if (self.here / file).exists() else ""

    def events(self, file):
        return events.parse(self.text(file))

    def await_lines(self, file, count):
        wait_for(lambda: self.text(file).count("\n") >= count, f"{count} lines in {file}")


@pytest.fixture
def place(guest, request):
    return Place(guest, request.node.originalname)


@pytest.fixture
def background(guest):
    """Starts programs that are killed after the test."""
    jobs = []

    def start(command):
        jobs.append(guest.start(f"exec {command}"))
        return jobs[-1]
    yield start
    for job in jobs:
        if not job.done:
            guest.run(f"kill -KILL {job.pid} || true")
        job.wait()


@pytest.fixture
def journald(guest, background):
    """Debian's journald with an empty journal, and the queue length that systemd gives it."""
    guest.run("""rm -rf /run/log/journal /run/systemd/journal
                 mkdir -p /run/log/journal
                 echo 0123456789abcdef0123456789abcdef > /etc/machine-id
                 echo 512 > /proc/sys/net/unix/max_dgram_qlen""")
    job = background("/lib/systemd/systemd-journald")
    await_socket(guest, JOURNAL_SOCKET)
    return job


def await_socket(guest, path):
    guest.run(f"until [ -S {path} ]; do sleep 0.1; done")


def journal(guest, *matches):
    text = guest.run("journalctl -D /run/log/journal -ao json SYSLOG_IDENTIFIER=lockblame "
                     f"{' '.join(matches)} || true")
    return [json.loads(line) for line in text.splitlines()]


def events_in(entries):
    return [json.loads(entry["LOCKBLAME_JSON"]) for entry in entries]


def numbers(stream):
    return [event["seq"] for event in stream]


def rows(stream):
    return events.select(stream, {"type": "contention"})


def test_every_sink_gives_the_same_total(guest, place, background, journald):
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    shipper = background(f"socat -u UNIX-LISTEN:/run/shipper.sock CREATE:{place}/shipped")
    reader = background("socat -u UNIX-CONNECT:/run/lockblame/events.sock,forever,interval=0.1 "
                        f"CREATE:{place}/read")
    outputs = f"stdout,file:{place}/file,unix-listen,unix-connect:/run/shipper.sock,journald"
    # Filtered, so that nothing can be counted before the reader has connected.
    with Trace(guest, "--output", outputs, "--cgroup", waiter, "--interval=300ms") as trace:
        wait_for(lambda: (place.here / "read").exists(), "the reader")
        waited = int(guest.run(f"lockload hold pipe 400 {holder} {waiter}"))
    assert (reader.wait(), shipper.wait()) == (0, 0)

    total = events.total_ns(trace.rows())
    assert total > waited / 2
    for file in ["file", "read", "shipped"]:
        assert events.total_ns(rows(place.events(file))) == total, file
    wait_for(lambda: events_in(journal(guest)) == trace.events, "every event in the journal")
    entries = journal(guest, "LOCKBLAME_TYPE=contention")
    assert sum(int(entry["LOCKBLAME_WAIT_NS"]) for entry in entries) == total
    assert journal(guest, f"LOCKBLAME_HOLDER={holder.path}", f"LOCKBLAME_WAITER={waiter.path}")


@pytest.mark.kernels("6.12")
def test_an_incident_reaches_the_journal_and_the_metrics_while_it_lasts(guest, journald):
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    scrape = f"printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' | socat -t 30 - TCP:{METRICS},shut-none"
    with Trace(guest, "--output", "stdout,journald", "--cgroup", waiter, "--interval", "1s",
               "--metrics", METRICS) as trace:
        job = guest.start(f"exec lockload hold file 600000 {holder} {waiter}")
        try:
            ongoing = trace.wait_for({"type": "incident", "incident.state": "ongoing"})
            page = guest.run(scrape)
        finally:
            guest.run(f"echo 1 > {holder}/cgroup.kill; kill {job.pid}")
        ended = trace.wait_for({"type": "incident", "incident.state": "ended"})
    assert (ongoing["waiter"]["name"], ongoing["culprit"]["name"]) == (waiter.path, holder.path)
    assert ongoing["incident"]["id"] == ended["incident"]["id"]
    labels = f'{{waiter="{waiter.path}",what="inode.i_rwsem",culprit="{holder.path}"}}'
    assert f"lockblame_incident_seconds{labels}" in page
    documented = {metric.name: set(metric.labels.split()) for metric in metrics()}
    assert set(re.findall(r"# TYPE (\w+)", page)) == documented.keys()
    for name, served in re.findall(r"(?m)^(\w+)\{(.*)\}", page):
        assert set(re.findall(r'(\w+)="', served)) <= documented[name], name

    wait_for(lambda: journal(guest, "LOCKBLAME_STATE=ended", "LOCKBLAME_TYPE=incident"), "its end")
    entry = journal(guest, "LOCKBLAME_TYPE=incident", f"LOCKBLAME_CULPRIT={holder.path}")[0]
    assert entry["MESSAGE"] == ongoing["message"] and "What to do: " in entry["MESSAGE"]
    assert entry["MESSAGE_ID"] in (ROOT / "packaging/systemd/lockblame.catalog").read_text()

    evidence = [event for event in trace.events if event["type"] != "incident"]
    (found,) = report_rows("--incidents", stdin=lines(evidence))
    assert (found["message"], found["began"]) == (ended["message"], ended["incident"]["began"])


@pytest.mark.kernels("6.12")
def test_a_journal_entry_that_a_user_wrote_in_our_name_is_not_believed(guest, place, journald):
    for writer in ("root", "nobody"):
        row = BUSY_HOST.rows()[0]
        row["waiter"]["name"] = f"told-by-{writer}"
        row["seq"] += len(writer)
        (place.here / writer).write_text(
            f"SYSLOG_IDENTIFIER=lockblame\nMESSAGE=a row\nLOCKBLAME_JSON={json.dumps(row)}\n")
        guest.run(f"setpriv --reuid {writer} logger --journald < {place}/{writer}")
    wait_for(lambda: len(journal(guest)) == 2, "both entries")
    job = guest.start("lockblame report --journal --format csv")
    assert "told-by-root" in job.result() and "told-by-nobody" not in job.stdout
    assert "left out 1 record" in job.stderr


def test_stuck_sinks_drop_and_count_while_a_file_has_no_gap(guest, place, background, journald):
    cgroup = guest.cgroup("storm")
    guest.run("mkfifo /tmp/stdout; mkdir /tmp/disk; mount -t tmpfs -o size=64k disk /tmp/disk")
    starved = ["journald", "stdout", "unix-listen:/run/stuck.sock", "unix-connect:/run/late.sock",
               "file:/tmp/disk/events"]
    outputs = f"file:{place}/file,buffer=64M," + ",".join(f"{sink},buffer=16K" for sink in starved)
    piped = background(f"cat /tmp/stdout > {place}/piped")
    agent = background(f"lockblame run --output {outputs} --cgroup {cgroup} {MANY_ROWS} "
                       "> /tmp/stdout")
    place.await_lines("file", 1)
    reader = background(f"socat -u UNIX-CONNECT:/run/stuck.sock CREATE:{place}/read")
    storm = background("nice -n 19 lockload storm pipe 600 16")
    guest.run(f"echo {storm.pid} > {cgroup}/cgroup.procs")
    place.await_lines("read", 1)

    stuck = f"{journald.pid} {reader.pid} {piped.pid}"
    guest.run(f"kill -STOP {stuck}")
    place.await_lines("file", place.text("file").count("\n") + 600)
    # More were offered than journald's queue holds, yet there is room in it for other programs.
    guest.run(f"echo MESSAGE=other | timeout 60 socat -u - UNIX-SENDTO:{JOURNAL_SOCKET}")
    storm.signal("KILL")
    guest.run(f"kill -CONT {stuck}; mount -o remount,size=64m /tmp/disk")
    shipper = background(f"socat -u UNIX-LISTEN:/run/late.sock CREATE:{place}/shipped")

    def streams_that_have(seq):
        guest.run(f"cp /tmp/disk/events {place}/squeezed")
        streams = [place.events(name) for name in ["piped", "read", "shipped", "squeezed"]]
        streams.append(events_in(journal(guest)))
        return all(seq in numbers(stream) for stream in streams) and streams

    def all_get_a_new_event():
        guest.run(f"lockload hold pipe 50 - {cgroup}")
        return streams_that_have(place.events("file")[-1]["seq"])
    wait_for(all_get_a_new_event, "every sink to recover")
    agent.signal("TERM")
    assert [job.wait() for job in (agent, piped, reader, shipper)] == [0] * 4

    whole = place.events("file")
    assert numbers(whole) == list(range(1, len(whole) + 1))
    streams = wait_for(lambda: streams_that_have(len(whole)), "the last event")
    gaps = [len(whole) - stream[0]["seq"] + 1 - len(stream) for stream in streams]
    assert all(gaps) and sum(gaps) == whole[-1]["lockblame"]["lost"]["events"]
    assert all(event == whole[event["seq"] - 1] for stream in streams for event in stream)


def test_it_stops_with_every_receiver_stuck(guest, place, background, journald):
    journald.signal("STOP")
    # Standard output and standard error share a pipe that is full from the start.
    agent = guest.start(f"""
        mkfifo /tmp/full; exec 4<> /tmp/full; head -c 65536 /dev/zero >&4; exec >&4 2>&4
        exec lockblame run --output stdout,journald,unix-connect:/absent,file:{place}/file""")
    place.await_lines("file", 1)
    agent.signal("INT")
    assert agent.wait() == 0
    assert place.events("file")[-1]["lockblame"]["phase"] == "stopped"


def test_a_frozen_file_system_stops_only_its_own_sink_and_not_a_report(guest, place):
    # So many events that a report needs its temporary file.
    rows = [row | {"run_id": f"{number:016x}"} for number in range(200) for row in BUSY_HOST.rows()]
    (place.here / "many").write_bytes(lines(rows[:5000]))
    with mounted(guest, "ext4") as folder:
        guest.run(f"fsfreeze -f {folder}")
        with Trace(guest, "--output", f"file:{folder}/events,stdout") as trace:
            try:
                status = trace.wait_for({"lockblame.failing_sinks": [f"file:{folder}/events"]})
                reported = guest.run(f"TMPDIR={folder} lockblame report --format json {place}/many")
            finally:
                guest.run(f"fsfreeze -u {folder}")
        assert events.parse(guest.run(f"cat {folder}/events")) == trace.events
    assert status["level"] == "warning" and f"cannot write to file:{folder}" in status["message"]
    assert events.total_ns(map(json.loads, reported.splitlines())) == events.total_ns(rows[:5000])


def test_sighup_follows_a_rotation_and_a_killed_agents_socket_is_replaced(guest, place, background):
    command = f"lockblame run --output file:{place}/file,unix-listen:/run/left.sock"
    agent = background(command)
    place.await_lines("file", 1)
    guest.run(f"mv {place}/file {place}/file.1; kill -HUP {agent.pid}")
    wait_for(lambda: (place.here / "file").exists(), "the new file")
    assert guest.start(f"{command} --duration=0").wait() == 1
    agent.signal("KILL")
    agent.wait()
    guest.run(f"test -S /run/left.sock; {command} --duration=100ms; test ! -e /run/left.sock")
    assert place.events("file.1")[0]["lockblame"]["phase"] == "started"
    assert place.events("file")[-1]["lockblame"]["phase"] == "stopped"


def test_it_ends_when_its_only_reader_has(guest):
    agent = guest.start("lockblame run | true")
    assert (agent.wait(), agent.stderr) == (0, "lockblame: stdout: the reader has gone\n")
