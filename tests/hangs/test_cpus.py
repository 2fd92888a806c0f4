"""Waits for a CPU: how long they last, who had that CPU, and which cgroup's quota caused them."""
import pytest

from lab import events, switches
from lab.scenes import MS, inside, of
from lab.trace import Trace

SECONDS = 10
HANGS = "/run/lab/hangs"


@pytest.fixture
def trace(guest):
    """An agent with its default settings, in a pid namespace of its own."""
    # Load Python's modules from the slow 9p root first, so that the agent does not see those waits.
    guest.run("python3 -ISc 'import atexit, ctypes, mmap'")
    return Trace(guest, own_pids=True)


@pytest.fixture
def long_enough(guest):
    """The seconds that a scene must last for the agent's samples to give a time or a share within a
    few per cent. An emulated arm64 CPU is slower, so the agent takes fewer samples there."""
    return 60 if guest.kernel.is_arm64 else 20


def spin(guest, cgroup, name, cpus, threads=1, seconds=SECONDS):
    """Starts processes that use all the CPU time that they can get."""
    return guest.start(f"""taskset -cp {",".join(map(str, cpus))} $$ > /dev/null
        echo -n {name} > /proc/$$/comm; echo $$ > {cgroup}/cgroup.procs; SECONDS=0
        for _ in $(seq {threads}); do while ((SECONDS <= {seconds})); do :; done & done; wait""")


def assert_agrees(figure, what, rows, by_its_clock):
    total = events.total_ns(rows)
    figure(f"{what}: {total / MS:.0f} ms, {total / by_its_clock:.2f} of its own clock")
    assert total == pytest.approx(by_its_clock, rel=0.1)
    assert all(row["cause"]["estimated"] for row in rows)


def test_a_hog_is_the_culprit_and_the_weights_are_given(guest, trace, figure, long_enough):
    hog, victim = guest.cgroup("hog"), guest.cgroup("victim")
    with trace:
        by_its_clock = int(guest.run(f"{HANGS}/cpu_neighbour.sh {hog} {victim} {long_enough}"))
    verdict = trace.verdict()
    assert_agrees(figure, "without a CPU", trace.cpu_waits(of(victim)), by_its_clock)
    assert (verdict["waiter"], verdict["what"], verdict.get("culprit"), verdict["incidents"]) == (
        victim.path, "cpu", hog.path, 1), verdict
    for words in ("its cpu.weight is 100, and the waiter's is 5", "may run on only 1 CPU",
                  f"{victim}/cpu.weight", f"cap the culprit with `{hog}/cpu.max`"):
        assert words in verdict["message"]


@pytest.mark.parametrize("whose", ["its own", "its parent's"])
def test_a_quota_is_the_cause_with_its_value(guest, trace, figure, long_enough, whose):
    neighbour, limited = guest.cgroup("neighbour"), guest.cgroup("limited")
    victim = limited
    if whose == "its parent's":
        guest.run(f"echo +cpu > {limited}/cgroup.subtree_control")
        victim = limited.child("app.service")
    with trace:
        by_its_clock = int(guest.run(
            f"LIMITED={limited} {HANGS}/cpu_quota.sh {neighbour} {victim} {long_enough}"))
    rows = trace.cpu_waits(of(victim, {"cause.kind": "cpu-limit"}))
    assert_agrees(figure, f"under {whose} quota", rows, by_its_clock)
    assert {(row["cause"]["limit"], row["holder"]["cgroup"]["id"], row["holder"]["evidence"])
            for row in rows} == {("cpu.max=10000 100000", limited.id, "limit")}
    verdict = trace.verdict()
    assert (verdict["what"], verdict["incidents"]) == ("cpu-limit", 1), verdict
    assert f"Raise or remove `{limited}/cpu.max`" in verdict["message"]


def test_two_hogs_share_the_blame_as_a_full_trace_does(guest, trace, figure, long_enough):
    large, small, bystander, victim = map(guest.cgroup, ("large", "small", "bystander", "victim"))
    guest.run(f"echo 300 > {large}/cpu.weight; echo 20 > {victim}/cpu.weight")
    with trace, switches.traced(guest, cpu=3):
        jobs = [spin(guest, cgroup, name, [cpu], seconds=long_enough)
                for cgroup, name, cpu in [(large, "large", 3), (small, "small", 3),
                                          (victim, "victim", 3), (bystander, "bystander", 1)]]
        for job in jobs:
            job.result()
    truth = switches.seconds_behind(guest, "victim")
    found = events.time_by(trace.cpu_waits(of(victim)), "holder.cgroup.id")
    for name, hog in (("large", large), ("small", small)):
        share, true_share = found[hog.id] / sum(found.values()), truth[name] / sum(truth.values())
        figure(f"the {name} hog has {share:.1%} of the blame, and {true_share:.1%} in a full trace")
        assert share == pytest.approx(true_share, abs=0.05)
    assert not trace.cpu_waits({"waiter.cgroup.id": victim.id, "holder.cgroup.id": bystander.id})
    assert trace.verdict()["culprit"] == large.path


def test_equals_on_a_full_host_have_no_culprit(guest, trace):
    equals = [guest.cgroup("equal") for _ in range(3)]
    with trace:
        for job in [spin(guest, each, "equal", [0, 1, 2, 3], threads=4) for each in equals]:
            job.result()
    assert "the host is full" in trace.verdict()["message"]
    assert [each["message"] for each in trace.incidents({"cause.kind": "cpu"})
            if "culprit" in each] == []


def test_own_threads_on_one_cpu_are_told_apart_and_are_no_incident(guest, trace):
    service = guest.cgroup("service")
    with trace:
        spin(guest, service, "service", [3], threads=3).result()
    heaviest = max(trace.cpu_waits(of(service)), key=lambda row: row["wait"]["total_ns"])
    assert (heaviest["relation"], heaviest["cpu"]["allowed_cpus"]) == ("self", 1)
    assert "may run on only 1 CPU" in heaviest["message"]
    assert trace.incidents(of(service)) == []


def test_a_holder_without_a_cpu_leads_on_to_the_hog(guest, trace):
    hog, victim, holder = map(guest.cgroup, ("hog", "victim", "holder"))
    with trace:
        guest.run(f"{HANGS}/starved_holder.sh {hog} {victim} {SECONDS} {holder}")
    incident = trace.incidents(of(victim))[-1]
    assert (incident["lock"]["name"], incident["culprit"]["name"]) == ("inode.i_rwsem", hog.path)
    assert [link["name"] for link in incident["via"]] == [holder.path]
    assert trace.verdict()["culprit"] == hog.path


@pytest.mark.kernels("6.1", "6.12")
def test_a_throttled_holder_leads_on_to_its_limit(guest, trace):
    """This is for older kernels: from Linux 6.18, a quota no longer stops a lock's holder."""
    holder, victim = guest.cgroup("holder"), guest.cgroup("victim")
    with trace:
        guest.run(f"/run/lab/incidents/throttled_holder.sh {holder} {victim} {SECONDS}")
    incident = trace.incidents(of(victim))[-1]
    assert incident["culprit"]["name"] == holder.path
    assert "cpu.max=5000 100000" in incident["message"]
    assert f"Raise or remove `{holder}/cpu.max`" in incident["message"]


def test_a_quiet_host_has_no_rows_and_no_timer(guest):
    idle = guest.cgroup("idle")
    with Trace(guest) as trace:
        def wake_ups():
            return int(guest.run(f"grep ^voluntary /proc/{trace.job.pid}/status").split()[1])
        before = wake_ups()
        guest.run(inside(idle, "sleep 10"))
        # If the agent's timer for sampling the run queues were running, it would add about 670.
        assert wake_ups() - before < 300
    assert trace.cpu_waits(of(idle)) == []
