"""`report` and `top` on a live kernel. tests/cli has the rest, on recorded events."""
import json
import re

import pytest

from lab import events
from lab.guest import wait_for
from lab.trace import Trace

pytestmark = pytest.mark.kernels("6.12")


@pytest.fixture
def cgroups(guest):
    return guest.cgroup("culprit"), guest.cgroup("victim")


def test_a_report_around_a_command_names_the_culprit(guest, cgroups):
    culprit, victim = cgroups
    job = guest.start(f"lockblame report -- sh -c 'lockload hold file 2000 {culprit} {victim};"
                      "echo noise; exit 7'")
    assert job.wait() == 1 and job.stderr.endswith("noise\nlockblame: sh exited with status 7\n")
    first, second = job.stdout.splitlines()[:2]
    assert first.startswith(f"{victim.path} was stuck ") and first.endswith(" (inode.i_rwsem).")
    assert second.startswith(f"{culprit.path} holds it for up to ")


def test_a_live_trace_splits_as_its_keys_need(guest, cgroups):
    culprit, victim = cgroups
    job = guest.start(f"lockblame report --by thread --cgroup {victim} --kind mutex --format json "
                      f"-- lockload hold pipe 1000 {culprit} {victim} 3")
    rows = [json.loads(line) for line in job.result().splitlines()]
    assert len([row for row in rows if row["wait"]["total_ns"] > 200e6]) == 3
    assert "sampled" not in job.stderr


def test_a_trace_ends_with_its_duration_or_a_signal(guest):
    assert "Coverage: " in guest.run("lockblame report --duration 200ms")
    job = guest.start("exec lockblame report --duration 1h")
    wait_for(lambda: "tracing for" in job.stderr, "the trace to start")
    job.signal("TERM")
    assert "Coverage: " in job.result()


def test_report_and_doctor_with_a_real_journald(guest, cgroups):
    def verdict():
        doctor = guest.run("setpriv --bounding-set -bpf,-sys_admin lockblame doctor || true")
        return re.search(r"^(\w+) +journald", doctor, re.M)[1]

    def total(command):
        rows = guest.start(f"{command} --format json")
        rows.wait()
        return events.total_ns(map(json.loads, rows.stdout.splitlines()))

    guest.run("""rm -rf /run/log/journal /run/systemd/journal; mkdir -p /run/log/journal
                 echo 0123456789abcdef0123456789abcdef > /etc/machine-id""")
    journald = guest.start("exec /lib/systemd/systemd-journald")
    try:
        wait_for(lambda: verdict() == "ok", "journald to listen")
        with Trace(guest, "--output", "stdout,journald", "--cgroup", cgroups[1]) as trace:
            guest.run("lockload hold pipe 400 {} {}".format(*cgroups))
        expected = events.total_ns(trace.rows() + trace.blocking())
        assert expected > 0
        wait_for(lambda: total("lockblame report --journal --since 1h") == expected, "the total")
        assert total("journalctl -o json --all | lockblame report") == expected
        page = guest.run("lockblame report --journal --since 1h --format html")
        assert '"input":["--journal"]' in page, "the page's own command must read the journal too"
    finally:
        journald.signal("KILL")
        journald.wait()
    assert verdict() == "limited"


def test_top_reads_the_agent_and_else_traces_by_itself(guest, cgroups):
    def watch(source):
        top = guest.start("TERM=xterm exec socat -,ignoreeof EXEC:'lockblame top',pty,setsid,ctty")
        wait_for(lambda: top.done or source in top.stdout, f"top to say '{source}'")
        assert not top.done, top.stderr
        guest.run("lockload hold file 2500 {} {}".format(*cgroups))
        wait_for(lambda: "STUCK" in top.stdout and cgroups[0].path in top.stdout, "the stall")
        top.signal("TERM")
        top.wait()

    guest.run("mkdir -p /run/lockblame")
    with Trace(guest, "--output", "stdout", "--output", "unix-listen"):
        watch("agent at /run/lockblame/events.sock")
    watch("tracing by itself")
