"""Locks get their exact names, whether in slab objects, modules, NUMA nodes or per-CPU data."""
import pytest

from lab import events
from lab.guest import wait_for
from lab.scenes import MOUNTS, hold, inside, mounted, of, running, storm


@pytest.mark.parametrize("fs", MOUNTS)
def test_an_inode_of_a_module_loaded_later(guest, watcher, fs):
    def named_row():
        waiter = hold(guest, "dir", 50, folder=folder).waiter
        row = watcher.wait_for(of(waiter, {"lock.slab": MOUNTS[fs][1], "lock.kind": "rwsem"}))
        # Until the agent has read the module's BTF, it may name the lock only by its slab cache and
        # offset. That name is less useful, but must still be right.
        assert row["lock"]["name"].startswith(("inode.i_rwsem", f"&{MOUNTS[fs][1]}+"))
        return row if row["lock"]["name_source"] == "member" and "instance" in row["lock"] else None

    with mounted(guest, fs) as folder:
        row = wait_for(named_row, "the module's types")
    assert row["lock"]["instance"].startswith("lockload.")


@pytest.mark.parametrize("workload, lock, instance", [
    ("futex", "futex_hash_bucket.lock", None),
    ("dup", "files_struct.file_lock", "lockload"),
    ("signal", "sighand_struct.siglock", "lockload"),
    ("socket", "sock.sk_lock", None),
    ("stat", "dentry.d_lock", "file"),
    ("fork", "tasklist_lock", None),
    ("affinity", "task_struct.pi_lock", "lockload"),
])
def test_a_storm(guest, watcher, workload, lock, instance):
    if lock == "tasklist_lock" and not guest.kernel.lists_data:
        pytest.skip("this kernel has no names for its global locks")
    cgroup = guest.cgroup("storm")
    with storm(cgroup, workload, threads=8):
        watcher.wait_for(of(cgroup, {"lock.name": lock, "lock.instance": instance}))


def test_a_journal(guest, watcher):
    cgroup = guest.cgroup("journal")
    with mounted(guest, "ext4") as folder, storm(cgroup, "fsync", 6, folder):
        row = wait_for(lambda: [
            row for row in watcher.rows(of(cgroup))
            if (events.field(row, "lock.name") or "").startswith("journal_s.j_")], "jbd2")
    assert row[0]["lock"]["instance"].startswith("loop")


def test_the_zone_of_the_second_node(guest, watcher):
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    script = f"/run/lab/incidents/zone_lock.sh {culprit} {victim} 2"

    def instances():
        guest.run(f"numactl --membind 1 {script}")
        watcher.catch_up()
        rows = events.select(watcher.rows_of(victim, "zone.lock"), {"waiter.syscall": "madvise"})
        return set(events.time_by(rows, "lock.instance"))

    assert wait_for(instances, "a wait on a zone") == {
        "node 1 DMA" if guest.kernel.is_arm64 else "node 1 DMA32"}


def test_the_page_lists_of_a_cgroup(guest, watcher):
    cgroup = guest.cgroup("pages")
    with running(guest, inside(cgroup, "numactl --membind 1 lockload storm pages 3600 8")):
        watcher.wait_for(of(cgroup, {"lock.name": "lruvec.lru_lock", "lock.instance": "node 1"}))


def test_most_of_a_mixed_workload_is_named(guest, watcher, figure):
    cgroup = guest.cgroup("mixed")
    storms = [f"lockload storm {kind} 4 3 & " for kind in ("dir", "mmap", "fork", "udp", "pipe")]
    mix = "".join(storms) + f"lockload storm mkdir 4 2 {guest.cgroup('churn')} & "
    mix += "for job in $(jobs -p); do wait $job || exit; done"
    with running(guest, inside(cgroup, f"bash -c '{mix}'")) as job:
        job.result()
    watcher.catch_up()
    rows = watcher.rows(of(cgroup))
    exact = ("symbol", "member")
    rest = [row for row in rows if events.field(row, "lock.name_source") not in exact]
    share = 1 - events.total_ns(rest) / events.total_ns(rows)
    remains = [name for name, _ in events.time_by(rest, "lock.name").most_common(3)]
    figure(f"mixed workload: {share:.1%} named; the rest: {remains}")
    assert share >= 0.9


def test_each_run_queue_has_its_cpu(guest, watcher):
    def queues():
        return set(events.time_by(watcher.rows({"lock.name": "rq.lock"}), "lock.instance"))

    with storm(guest.cgroup("forks"), "fork", 8), storm(guest.cgroup("pipes"), "pipe", 8):
        wait_for(lambda: len(queues()) >= 3, "waits for three run queues")
    assert queues() <= {f"cpu {cpu}" for cpu in range(4)}
