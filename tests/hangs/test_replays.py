"""Each way of being stuck: its time, its cause and who is behind it."""
import pytest

from lab import events
from lab.guest import wait_for
from lab.replays import REPLAYS
from lab.scenes import MS, of, running
from lab.verdicts import agreed_incidents, assert_only_blamed, neighbour_blamed_by

# The sampler has a higher real-time priority than the victim of netns_churn. It stays off that
# victim's CPU, so that it does not preempt the task that it measures.
SAMPLER = "taskset -c 2,3 python3 -IS /run/lab/hangs/sample_states.py"


def is_off_the_cpu(row):
    """The victim's clock leaves out spinning, and waiting for a CPU."""
    spins = row["lock"]["kind"] in ("spinlock", "rwlock")
    return not spins and row.get("unknown_reason") != "wakeup"


def on_the_culprit(rows, grounds, culprit):
    party, field = ("suspect", "basis") if grounds == "writes" else ("holder", "evidence")
    return events.select(rows, {f"{party}.cgroup.id": culprit.id, f"{party}.{field}": grounds})


@pytest.mark.parametrize("name", REPLAYS)
def test_replay(guest, watcher, figure, name):
    right = REPLAYS[name]
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    guest.run("python3 -ISc 'import atexit, ctypes, fcntl, mmap, random'")  # off the slow root
    watcher.catch_up()
    earlier = len(watcher.events)
    with running(guest, f"exec {SAMPLER} {victim}") as sampler:
        wait_for(lambda: sampler.stdout, "the sampler")
        printed = guest.run(
            f"{right.timed_with} /run/lab/hangs/{name}.sh {culprit} {victim} {right.seconds}")
    by_its_clock, sampled = int(printed), int(sampler.stdout.split()[1])
    watcher.catch_up()

    blocking = watcher.blocking(of(victim))
    rows = list(filter(is_off_the_cpu, watcher.rows(of(victim)))) + blocking
    total, causes = events.total_ns(rows), events.time_by(rows, "cause.kind")
    shares = ", ".join(f"{kind or 'locks'} {ns / total:.0%}" for kind, ns in causes.most_common(4))
    named = events.total_ns(on_the_culprit(rows, right.grounds, culprit)) if right.grounds else 0
    figure(f"{name}: {total / MS:.0f} ms, {total / by_its_clock:.2f} of its own clock and "
           f"{total / sampled:.2f} of the sampler's; {shares}"
           + (f"; {named / total:.0%} by {right.grounds}" if right.grounds else ""))

    assert total == pytest.approx(by_its_clock, rel=0.1)
    assert total == pytest.approx(sampled, rel=0.2)
    assert causes["other"] < 0.1 * total
    assert not right.causes or sum(causes[kind] for kind in right.causes) > 0.85 * total
    assert not right.grounds or named > 0.5 * total
    long_waits = watcher.stalls(of(victim)) + watcher.hangs(of(victim))
    for party in ("root_cause", "suspect"):
        accused = [event[party] for event in blocking + long_waits if party in event]
        accused = [each for each in accused
                   if each.get("basis") != "next" and each["role"] != "kernel"]
        assert [each for each in accused if each["cgroup"]["id"] != culprit.id] == []
    if right.root_cause:
        told = events.select(long_waits, {"root_cause.evidence": right.root_cause})
        assert told and told[0]["message"].startswith("root cause: ")
    incidents = agreed_incidents(watcher, culprit, victim)
    verdict = watcher.verdict(earlier)
    findings = [*incidents, verdict]
    if name == "netns_churn":  # its real-time victim does take the culprit's only CPU
        findings = [each for each in findings
                    if (each.get("waiter"), each.get("what")) != (culprit.path, "cpu")]
    assert_only_blamed(culprit, findings)
    is_named = neighbour_blamed_by(verdict) is not None
    if is_named and verdict in findings:
        assert verdict["waiter"] == victim.path, verdict
    if name == "direct_reads":  # it only reads its own file, in short waits
        assert incidents == []
    elif name != "netns_churn":
        assert verdict["waiter"] == victim.path, verdict
        assert is_named == bool(right.grounds or right.root_cause), verdict
    if right.grounds == "writes":  # the incident counts the waits of all the disk's causes
        in_incidents = sum(each["duration_ns"] * each["share"] for each in incidents
                           if each["waiter"] == victim.path)
        figure(f"{name}: its incidents count {in_incidents / total:.2f} of that")
        assert named * 0.8 < in_incidents < total * 1.1, incidents
    if name == "frozen_fs":
        stall = watcher.stalls(of(victim, {"holder.evidence": "freeze"}))[0]
        assert stall["cause"].items() >= {"kind": "frozen-fs", "device": "vda"}.items()
    if name == "fuse_server_stopped":
        assert watcher.hangs(of(victim, {"holder.state": "stopped"}))
    if name == "thrashing":
        # The kernel marks a read as a stall on memory only if the page was once in active use.
        is_marked = "workingset_restore_file 0\n" not in guest.run(f"cat {victim}/memory.stat")
        holders = set(events.time_by(blocking, "holder.cgroup.id"))
        assert {None, victim.id} >= holders >= ({None, victim.id} if is_marked else {None})


def test_a_dead_disk_is_reported_while_it_lasts_and_has_no_suspect(guest, watcher, figure):
    writer, victim = guest.cgroup("writer"), guest.cgroup("victim")
    job = guest.start(f"/run/lab/hangs/direct_reads.sh {writer} {victim} 6")
    watcher.wait_for(of(victim, {"cause.kind": "disk"}))
    with guest.disk.dead():
        first = watcher.wait_for(of(victim, {"hang.state": "ongoing"}))
        guest.run("sleep 3")
    by_its_clock = int(job.result())
    ended = watcher.wait_for({"hang.id": first["hang"]["id"], "hang.state": "ended"})
    watcher.catch_up()
    total = events.total_ns(watcher.blocking(of(victim)))
    figure(f"dead disk: {total / by_its_clock:.2f} of its own clock; the first event came "
           f"{first['hang']['duration_ns'] / MS - 1000:.0f} ms past --hang")
    assert first["cause"].items() >= {"kind": "disk", "device": "vda", "filesystem": "ext4"}.items()
    assert first["hang"]["duration_ns"] < 3000 * MS < ended["hang"]["duration_ns"]
    assert not any({"suspect", "holder"} & hang.keys() for hang in watcher.hangs(of(victim)))
    assert total == pytest.approx(by_its_clock, rel=0.1)


@pytest.mark.parametrize("setting", [
    pytest.param("/proc/sys/net/ipv4/conf/lo/forwarding", id="sysctl"),
    # From Linux 6.15 a write to this file sleeps on the lock, which is an ordinary stall.
    pytest.param("/sys/class/net/lo/tx_queue_len", id="sysfs",
                 marks=pytest.mark.kernels("6.1", "6.12"))])
def test_a_call_that_is_restarted_for_ever_is_a_hang(guest, watcher, setting):
    if not guest.kernel.lists_data:
        pytest.skip("this kernel does not list rtnl_mutex, and status names that blind spot")
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    holder = guest.start(f"lockload hold network 5000 {culprit} - 0")
    guest.run(f"""until grep -qs userfault /proc/$(pgrep -nx holder)/wchan; do sleep 0.1; done
                  echo 0 > {victim}/cgroup.procs; echo 1 > {setting}""")
    holder.result()
    hang = watcher.wait_for(of(victim, {"hang.state": "ongoing"}))
    assert (hang["cause"]["kind"], hang["holder"]["cgroup"]["id"]) == ("retry", culprit.id)
    watcher.wait_for({"hang.id": hang["hang"]["id"], "hang.state": "ended"})
    watcher.catch_up()
    assert events.total_ns(watcher.blocking(of(victim, {"cause.kind": "retry"}))) > 2000 * MS
