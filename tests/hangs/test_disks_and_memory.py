"""Waits for a disk or for memory: which neighbour causes them, or which cgroup's limit."""
import pytest

from lab import events
from lab.scenes import of
from lab.trace import Trace
from views.samples import lines, report_rows

SECONDS = 10


def play(guest, name, culprit, victim, *options):
    """Runs the script workloads/hangs/NAME.sh under an agent with default settings and `options`.

    Returns the agent's Trace, and the ns for which the victim was blocked by its own measurement.
    """
    # Load Python's modules from the slow 9p root first, so that the agent does not see those waits.
    guest.run("python3 -ISc 'import atexit, ctypes, mmap, random'")
    with Trace(guest, *options, own_pids=True) as trace:
        printed = guest.run(f"/run/lab/hangs/{name}.sh {culprit} {victim} {SECONDS}")
    return trace, int(printed)


def neighbours_named(trace):
    """The paths of the cgroups named as culprit or suspect in another workload's incident."""
    return {each[role]["cgroup"]["path"] for each in trace.incidents()
            for role in ("culprit", "suspect")
            if role in each and each[role]["name"] != each["waiter"]["name"]}


def test_its_own_io_max_is_the_cause_and_the_logger_is_not_suspected(guest, figure):
    logger, victim = guest.cgroup("logger"), guest.cgroup("victim")
    trace, by_its_clock = play(guest, "own_io_limit", logger, victim)
    rows = trace.blocking(of(victim, {"cause.kind": "io-limit"}))
    figure(f"under io.max: {events.total_ns(rows) / by_its_clock:.2f} of its own clock")
    verdict = trace.verdict()
    assert (verdict["waiter"], verdict["what"]) == (victim.path, "io-limit"), verdict
    assert events.total_ns(rows) == pytest.approx(by_its_clock, rel=0.15)
    device = guest.run("cat /sys/block/vda/dev").strip()
    assert {row["cause"]["limit"] for row in rows} == {f"io.max={device} wiops=2"}
    assert f"Raise or remove `{victim}/io.max`" in verdict["message"]
    assert neighbours_named(trace) == set()


def test_the_cure_for_a_holder_under_io_max_is_to_raise_it(guest):
    holder, victim = guest.cgroup("holder"), guest.cgroup("victim")
    verdict = play(guest, "io_limit_holder", holder, victim)[0].verdict()
    assert (verdict["waiter"], verdict.get("culprit")) == (victim.path, holder.path), verdict
    assert "wbps=262144" in verdict["message"]
    assert f"Raise or remove `{holder}/io.max`" in verdict["message"]


@pytest.mark.parametrize("is_filtered", [False, True], ids=["whole host", "only the victim"])
def test_a_neighbour_that_thrashes_leads_on_to_its_limit(guest, is_filtered):
    neighbour, victim = guest.cgroup("neighbour"), guest.cgroup("victim")
    options = ("--cgroup-id", victim.id) if is_filtered else ()
    trace, _ = play(guest, "neighbour_thrash", neighbour, victim, *options)
    verdict = trace.verdict()
    assert (verdict["waiter"], verdict.get("suspect")) == (victim.path, neighbour.path), verdict
    assert "memory.max=25165824" in verdict["message"]
    assert f"Raise or remove `{neighbour}/memory.max`" in verdict["message"]
    assert neighbours_named(trace) == {neighbour.path}


@pytest.mark.parametrize("name, basis", [("neighbour_reads", "reads"), ("three_writers", "writes"),
                                         ("other_volume", "writes")])
def test_whoever_fills_the_disk_is_the_suspect(guest, figure, name, basis):
    service, victim = guest.cgroup("slice").child("bulk.service"), guest.cgroup("victim")
    trace, _ = play(guest, name, service, victim)
    rows = trace.blocking(of(victim))
    suspected = events.select(rows, {"suspect.cgroup.id": service.id, "suspect.basis": basis})
    figure(f"{name}: {events.total_ns(suspected) / events.total_ns(rows):.0%} by {basis}")
    filtered = report_rows("--verdict", "--cgroup-id", victim.id, stdin=lines(trace.events))[0]
    for verdict in (trace.verdict(), filtered):
        assert (verdict["waiter"], verdict.get("suspect")) == (victim.path, "bulk.service"), verdict
        assert "BandwidthMax=" in verdict["message"]
        assert ("writes in bulk" in verdict["message"]) == (basis == "writes")
    assert neighbours_named(trace) == {service.path}


@pytest.mark.parametrize("whose", ["its own", "its parent's"])
def test_reading_again_what_a_limit_pushed_out_is_that_limit(guest, figure, whose):
    victim = limited = guest.cgroup("limited")
    if whose == "its parent's":
        guest.run(f"echo +memory > {limited}/cgroup.subtree_control")
        victim = limited.child("database.service")
        # The child's own limit is a decoy. It is always nearly reached, but the parent's 24M is
        # what the child runs into.
        guest.run(f"echo 25M > {victim}/memory.max")
    trace, _ = play(guest, "database_thrash", limited, victim)
    causes = events.time_by(trace.blocking(of(victim)), "cause.kind")
    figure(f"a database under {whose} limit: {causes['memory-limit'] / sum(causes.values()):.0%} "
           "of its waiting is memory-limit")
    verdict = trace.verdict()
    assert verdict["what"] == "memory-limit", verdict
    assert "memory.max=25165824" in verdict["message"]
    assert f"Raise or remove `{limited}/memory.max`" in verdict["message"]


def test_reading_a_file_once_at_a_limit_is_ordinary_work(guest):
    idle, backup = guest.cgroup("idle"), guest.cgroup("backup")
    trace, _ = play(guest, "backup_at_its_limit", idle, backup)
    assert "\nmax 0\n" not in guest.run(f"cat {backup}/memory.events")
    causes = events.time_by(trace.blocking(of(backup)), "cause.kind")
    assert causes["memory-limit"] < 0.1 * causes["page"], causes


def test_whoever_took_the_hosts_memory_is_the_suspect(guest):
    leak, victim = guest.cgroup("leak"), guest.cgroup("victim")
    trace, _ = play(guest, "host_out_of_memory", leak, victim, "--interval", "2s")
    verdict = trace.verdict()
    assert (verdict["waiter"], verdict.get("suspect")) == (victim.path, leak.path), verdict
    assert f"Cap the suspect with `{leak}/memory.max`" in verdict["message"]
