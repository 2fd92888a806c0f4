"""The package and its unit. These come first, while no runtime has been started."""
import json
import subprocess
import time
from collections import Counter

import pytest

from delivery.node import CONFIG, until
from lab import events
from lab.paths import BUILD
from lab.trace import Trace

EVENTS_FILE = "/var/log/lockblame/events.jsonl"
UNIT_EVENTS = ("_SYSTEMD_UNIT=lockblame.service", "_TRANSPORT=journal")


def show(node, name):
    return node.run(f"systemctl show lockblame --value --property {name}").strip()


def start_of_service(node):
    def started():
        return events.select(node.journal(*UNIT_EVENTS, f"_PID={show(node, 'MainPID')}"),
                             {"lockblame.phase": "started"})
    return until(started, "the service's first event")[0]


def test_an_idle_host_writes_under_10_mb_a_day(service):
    service.configure(output=f"file:{EVENTS_FILE}")
    time.sleep(15)  # past the window of the restart itself
    size = f"stat -c %s {EVENTS_FILE}"
    before, after = map(int, service.run(f"{size}; sleep 120; {size}", 600).split())
    a_day = (after - before) / 120 * 86400
    print(f"idle: {a_day / 1e6:.1f} MB a day")
    assert 0 < a_day < 10e6, service.run(f"tail -c +{before + 1} {EVENTS_FILE}")


def test_max_rows_bounds_what_120_stuck_workloads_write(service):
    service.configure(output="file:/run/lockblame/storm")
    text = service.run("""
        for i in $(seq 120); do
          mkdir /sys/fs/cgroup/storm$i
          lockload hold pipe 40000 - /sys/fs/cgroup/storm$i &
        done > /dev/null
        wait; rmdir /sys/fs/cgroup/storm*; cat /run/lockblame/storm""", 600)
    rows, sizes = Counter(), Counter()
    for line, event in zip(text.split("\n"), events.parse(text)):
        rows[event["@timestamp"]] += event["type"] == "contention"
        sizes[event["@timestamp"]] += len(line) + 1
    windows = sum(count > 0 for count in rows.values())
    print(f"storm: at most {max(rows.values())} rows and {max(sizes.values())} bytes a window; "
          f"{len(text)} bytes with stalls in {windows} windows")
    assert 50 < max(rows.values()) <= 101


def test_it_is_as_able_as_root_with_four_capabilities(service):
    assert (show(service, "ActiveState"), show(service, "UnitFileState")) == ("active", "enabled")
    status = dict(line.split(":\t", 1) for line in
                  service.run(f"cat /proc/{show(service, 'MainPID')}/status").splitlines())
    dac_read_search, syslog, perfmon, bpf = 1 << 2, 1 << 34, 1 << 38, 1 << 39
    assert int(status["CapEff"], 16) == int(status["CapBnd"], 16)
    assert int(status["CapEff"], 16) == dac_read_search | syslog | perfmon | bpf
    assert not status["Uid"].startswith("0") and status["Seccomp"] == "2"
    with Trace(service) as by_root:
        pass
    ours = start_of_service(service)["lockblame"]
    print("features:", ours["features"], "missing:", ours["missing"])
    for key in ["features", "missing", "blind_spots"]:
        assert ours[key] == by_root.status[key]
    assert service.run("stat -c '%a %G' /run/lockblame/events.sock") == "660 adm\n"
    print(service.run("systemd-analyze security lockblame | tail -n 1"))


def test_it_comes_back_after_sigkill_and_after_a_hang(service):
    service.run("""mkdir /run/systemd/system/lockblame.service.d
                   printf '[Service]\\nWatchdogSec=10\\nWatchdogSignal=KILL\\n' \\
                     > /run/systemd/system/lockblame.service.d/short.conf
                   systemctl daemon-reload; systemctl restart lockblame""")
    runs = {start_of_service(service)["run_id"]}
    service.run("systemctl reload lockblame; sleep 25")
    assert show(service, "NRestarts") == "0", "the watchdog must be fed"
    for restarts, signal in enumerate(["KILL", "STOP"], 1):
        service.run(f"kill -{signal} {show(service, 'MainPID')}")
        until(lambda: show(service, "NRestarts") == str(restarts)
              and show(service, "ActiveState") == "active", f"a restart after SIG{signal}")
        runs.add(start_of_service(service)["run_id"])
    service.run("rm -r /run/systemd/system/lockblame.service.d; socat -u /dev/null "
                "UNIX-CONNECT:/run/lockblame/events.sock")
    assert len(runs) == 3


def test_it_stops_within_5_s_with_journald_and_a_shipper_stuck(service):
    service.configure(output=["journald", "unix-connect:/absent"], interval="100ms", min_wait=0,
                      split="thread")
    seconds = service.run("""
        journald=$(systemctl show systemd-journald --value --property MainPID)
        agent=$(systemctl show lockblame --value --property MainPID)
        trap 'kill -CONT $journald' EXIT
        kill -STOP $journald; lockload storm pipe 5 16 > /dev/null
        TIMEFORMAT=%R
        { time { kill $agent; while kill -0 $agent 2> /dev/null; do sleep 0.05; done; }; } 2>&1""")
    print("stopped in", seconds)
    assert float(seconds) < 5
    until(lambda: "journald: events not delivered" in service.run(
        "journalctl -o cat -u lockblame _TRANSPORT=stdout"), "the note of the loss")
    assert show(service, "ExecMainStatus") == "0"


def test_a_bad_config_is_told_in_the_journal_and_not_retried(service):
    with pytest.raises(RuntimeError):
        service.configure(intervall="1s")
    until(lambda: f"{CONFIG}:1: unknown key" in service.run("journalctl -t lockblame -n 5"),
          "the message")
    assert (show(service, "ActiveState"), show(service, "ExecMainStatus")) == ("failed", "2")


def test_an_upgrade_keeps_the_config_and_a_purge_leaves_nothing(service):
    service.configure(output="journald", host_name="mine")
    before = start_of_service(service)
    service.run("dpkg --install /lab/lockblame.deb")
    after = start_of_service(service)
    assert after["run_id"] != before["run_id"] and after["host"]["name"] == "mine"
    service.run("dpkg --purge lockblame; ! pgrep -x lockblame")
    assert service.run("find /etc /usr/bin /usr/share /usr/lib/systemd -name '*lockblame*'") == ""


def test_journalctl_names_a_known_waits_culprit(service, backup):
    waited = service.known_wait(backup, service.docker_container("web"), "file")
    service.run("systemctl stop lockblame")
    recipe = ["LOCKBLAME_HOLDER_CONTAINER=backup", "CONTAINER_NAME=web",
              "LOCKBLAME_TYPE=contention"]
    rows = until(lambda: service.journal(*recipe, "LOCKBLAME_LOCK=inode.i_rwsem"), "the entry")
    assert events.total_ns(rows) == pytest.approx(waited, rel=0.1)
    assert rows[0]["waiter"]["stack"] and rows[0]["relation"] == "neighbour"
    assert "held by backup" in service.run(f"journalctl {' '.join(recipe)}")
    for kind in ["contention", "stall", "status"]:
        assert "Defined-By: lockblame" in service.run(f"journalctl -x -n 1 LOCKBLAME_TYPE={kind}")
    assert service.run("docker logs web 2>&1") == ""


def test_cmake_install_follows_its_prefix_and_keeps_a_config(tmp_path):
    install = ["cmake", "--install", BUILD, "--prefix", tmp_path]
    subprocess.check_output(install)
    config = tmp_path / "etc/lockblame/lockblame.toml"
    unit = (tmp_path / "lib/systemd/system/lockblame.service").read_text()
    assert f"ExecStart={tmp_path}/bin/lockblame run --config {config}\n" in unit
    config.write_text("stall = 0\n")
    subprocess.check_output(install)
    assert config.read_text() == "stall = 0\n"
    page = subprocess.run(["man", "--warnings", "-l", tmp_path / "share/man/man8/lockblame.8.gz"],
                          capture_output=True, text=True, check=True)
    assert "--min-wait DURATION" in page.stdout and page.stderr == ""
    assert (tmp_path / "share/bash-completion/completions/lockblame").exists()
    assert json.loads((tmp_path / "share/lockblame/opensearch/index-template.json").read_text())
