"""Incidents in hard cases: when only the kernel's pressure figures show the wait, when hundreds of
cgroups wait at once, and when the clock is stepped or the agent is stopped."""
import contextlib
import datetime

import pytest

from lab import events
from lab.guest import CGROUPS, wait_for
from lab.scenes import MS, inside, mounted, of
from lab.trace import Trace
from lab.verdicts import latest_of_each
from views.samples import lines, report_rows

METRICS = "127.0.0.1:9464"
SCRAPE = f"printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' | socat -t 30 - TCP:{METRICS},shut-none"
ONGOING = {"type": "incident", "incident.state": "ongoing"}
ENDED = {"type": "incident", "incident.state": "ended"}


def moment(event):
    return datetime.datetime.fromisoformat(event["@timestamp"])


def found_again(trace):
    """The incidents that `report` works out when the agent's `incident` events are left out."""
    evidence = [event for event in trace.events if event["type"] != "incident"]
    return report_rows("--incidents", stdin=lines(evidence))


def values_of(page, series):
    return [float(line.split()[-1]) for line in page.splitlines() if line.startswith(series)]


@contextlib.contextmanager
def frozen(guest, folder):
    freezer = guest.cgroup("freezer")
    guest.run(inside(freezer, f"fsfreeze -f {folder}"))
    try:
        yield freezer
    finally:
        guest.run(f"fsfreeze -u {folder}")


def test_pressure_shows_the_wait_of_a_real_time_task_that_samples_miss(guest):
    hog, victim = guest.cgroup("hog"), guest.cgroup("victim")
    spin = "taskset -c 3 chrt -f {} bash -c 'while ((SECONDS < 6)); do :; done'"
    with Trace(guest, "--interval", "2s") as trace:
        waiter = guest.start(inside(victim, spin.format(1)))
        guest.run("sleep 1; " + inside(hog, spin.format(2)))
        waiter.result()
        live = trace.wait_for(of(victim, ONGOING))
    assert live["cause"]["kind"] == "cpu" and "culprit" not in live
    assert live["incident"]["share"] > 0.4


def test_300_child_cgroups_do_not_hide_a_second_service(guest):
    crowded = guest.cgroup("slice").child("crowded.service")
    second = guest.cgroup("second")
    with mounted(guest, "ext4") as one, mounted(guest, "ext4") as other:
        with Trace(guest, "--interval", "2s", "--metrics", METRICS) as trace, frozen(guest, one):
            crowd = guest.start(f"crowd {crowded}/child 300 {one}/file")
            trace.wait_for({**ONGOING, "waiter.name": "crowded.service"})
            with frozen(guest, other) as freezer:
                late = guest.start(inside(second, f"touch {other}/file"))
                incident = trace.wait_for(of(second, ONGOING))
                for evidence in ("pressure", "contention"):
                    trace.wait_for(of(second, {"type": evidence}))
                page = guest.run(SCRAPE)
        crowd.result()
        late.result()
    assert incident["culprit"]["name"] == freezer.path and trace.stalls(of(second))
    for series in ("incident_seconds", "stuck_seconds", "pressure_seconds_total"):
        assert values_of(page, f'lockblame_{series}{{waiter="{second.path}"'), series
    # When the file system is thawed, the 300 cgroups all queue for one directory's lock. Under
    # emulation that can take over a second, and so make a further incident, which is allowed.
    of_the_crowd = latest_of_each(trace.incidents({"waiter.name": "crowded.service"}))
    after_the_thaw = events.select(of_the_crowd, {"lock.name": "inode.i_rwsem"})
    assert len(of_the_crowd) - len(after_the_thaw) == 1
    for each in after_the_thaw:
        assert each.get("culprit", each["waiter"])["name"] == "crowded.service"
        assert each["incident"]["duration_ns"] >= 1000 * MS
    assert {"crowded.service", second.path} <= {each["waiter"] for each in found_again(trace)}


def test_120_containers_on_a_frozen_file_system_are_told_within_3_s(guest, figure):
    prefix = f"{guest.cgroup('tenants').path}/tenant"

    def told():
        return {event["waiter"]["name"]: event for event in reversed(trace.incidents())
                if event["waiter"]["name"].startswith(prefix)}

    with mounted(guest, "ext4") as folder:
        with Trace(guest) as trace, frozen(guest, folder) as freezer:
            crowd = guest.start(f"crowd {CGROUPS}{prefix} 120 {folder}/file")
            wait_for(lambda: len(told()) == 120, "120 incidents")
        crowd.result()
    slowest = max((moment(event) - datetime.datetime.fromisoformat(event["incident"]["began"]))
                  .total_seconds() for event in told().values())
    figure(f"120 containers on a frozen file system: the last was told after {slowest:.2f} s")
    assert slowest < 3
    assert {event["culprit"]["name"] for event in told().values()} == {freezer.path}


def test_a_step_of_the_clock_changes_no_incident(guest):
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    with Trace(guest, "--interval", "1s") as trace:
        job = guest.start(f"lockload hold file 6000 {holder} {waiter}")
        trace.wait_for(of(waiter, ONGOING))
        guest.run("date -s '+2 hours'")
        try:
            by_its_clock = int(job.result())
            live = trace.wait_for(of(waiter, ENDED))
        finally:
            guest.run("date -s '-2 hours'")
    (found,) = found_again(trace)
    assert (found["waiter"], found["culprit"]) == (waiter.path, holder.path)
    assert found["duration_ns"] == live["incident"]["duration_ns"]
    assert found["duration_ns"] == pytest.approx(by_its_clock, rel=0.1)
    assert trace.verdict()["watched_ns"] < 60_000 * MS


def test_a_hang_while_the_agent_is_stopped_has_all_its_pressure(guest, figure):
    waiter = guest.cgroup("waiter")
    with Trace(guest, "--interval", "1s") as trace:
        trace.job.signal("STOP")
        try:
            by_its_clock = int(guest.run(f"sleep 2; lockload hold file 3000 - {waiter}; sleep 2"))
        finally:
            trace.job.signal("CONT")
        guest.run("sleep 2")
    wall = sum(event["pressure"]["lock_ns"] for event in trace.pressure(of(waiter)))
    figure(f"pressure while the agent was stopped: {wall / by_its_clock:.2f} of the waiter's clock")
    assert wall == pytest.approx(by_its_clock, rel=0.1)


@pytest.mark.kernels("6.12")
def test_a_convoy_of_short_waits_is_never_one_long_wait(guest):
    holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
    writer = ("python3 -ISc 'import os, time\nlog = os.open(\"{}/log\", os.O_WRONLY | os.O_CREAT)\n"
              "end = time.monotonic() + 14\nwhile time.monotonic() < end: os.write(log, b\"x\")'")
    freezer = ("python3 -ISc 'import fcntl, os, time\nfs = os.open(\"{}\", os.O_RDONLY)\n"
               "for _ in range(50): fcntl.ioctl(fs, 0xc0045877); time.sleep(.2); "
               "fcntl.ioctl(fs, 0xc0045878); time.sleep(.002)'")
    with mounted(guest, "ext4") as folder, Trace(guest, "--metrics", METRICS) as trace:
        jobs = [guest.start(inside(waiter, writer.format(folder))),
                guest.start(inside(holder, freezer.format(folder)))]
        ages = []
        while not all(job.done for job in jobs):
            ages += values_of(guest.run(SCRAPE), f'lockblame_stuck_seconds{{waiter="{waiter.path}"')
    assert events.count(trace.rows(of(waiter))) >= 30 and trace.stalls(of(waiter))
    assert ages and max(ages) < 2
    assert events.select(found_again(trace), {"waiter": waiter.path, "culprit": holder.path})
