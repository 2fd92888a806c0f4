"""Every kind of lock wait is counted once, and its time goes to the cgroup that waited."""
import json

import pytest

from lab import events
from lab.guest import wait_for
from lab.scenes import MS, hold, inside, of, running, storm


@pytest.mark.parametrize("workload, kind", [("futex", "spinlock"), ("fork", "rwlock")])
def test_spins_show_in_a_storm(guest, watcher, workload, kind):
    cgroup = guest.cgroup("storm")
    with storm(cgroup, workload):
        row = watcher.wait_for(of(cgroup, {"type": "contention", "lock.kind": kind}))
    assert row["wait"]["total_ns"] > 0 and row["waiter"]["context"] == "task"


def test_a_wait_in_an_interrupt_belongs_to_the_root(guest, watcher):
    with storm(guest.cgroup("interrupted"), "timer"):
        watcher.wait_for({"waiter.context": "hardirq", "waiter.caller": "timerfd_tmrproc"})
    for row in watcher.rows():
        in_timer = events.field(row, "waiter.caller") == "timerfd_tmrproc"
        if in_timer or events.field(row, "waiter.context") in ("hardirq", "softirq"):
            assert row["waiter"]["cgroup"] == {"id": "1", "path": "/"}
            assert "process" not in row["waiter"] and "syscall" not in row["waiter"]


def test_a_long_wait_accrues_in_every_window_and_counts_once(guest, watcher):
    played = hold(guest, "file", 2500)
    watcher.catch_up()
    rows = watcher.rows_of(played.waiter, "inode.i_rwsem")
    assert len({row["@timestamp"] for row in rows}) >= 3
    assert events.count(rows) == 1
    assert 2500 * MS <= events.total_ns(rows) <= played.elapsed_ns[0]
    whole_windows = [row for row in rows if row["wait"]["total_ns"] > 400 * MS]
    assert len(whole_windows) >= 2
    assert all(row["holder"]["stack"] for row in whole_windows)


def test_nested_waits_never_add_up_to_more_than_the_threads_lived(guest, watcher):
    cgroup = guest.cgroup("mutex")
    lived = guest.run(f"""start=$(date +%s%N); ({inside(cgroup, "lockload storm pipe 2 4")}) >&2
                          echo $(($(date +%s%N) - start))""")
    watcher.catch_up()
    rows = watcher.rows(of(cgroup))
    assert events.count(watcher.rows_of(cgroup, "pipe_inode_info.mutex")) > 0
    assert events.total_ns(rows) <= 5 * int(lived)


def test_a_frozen_file_system_is_a_percpu_rwsem_wait(guest, watcher):
    freezer, thawer, writer = map(guest.cgroup, ("freezer", "thawer", "writer"))
    guest.run("""truncate -s 16M frozen.img; mkfs.ext4 -q frozen.img; mkdir frozen
                 modprobe -a loop ext4 crc32c_generic || true; mount -o loop frozen.img frozen""")
    guest.run(inside(freezer, "fsfreeze -f frozen"))
    job = guest.start(inside(writer, "touch frozen/file"))
    stall = watcher.wait_for(of(writer, {"stall.state": "ongoing", "lock.kind": "percpu-rwsem"}))
    guest.run(inside(thawer, "fsfreeze -u frozen"))
    job.result()
    guest.run("umount frozen")
    assert stall["lock"]["mode"] == "read"
    assert (stall["holder"]["cgroup"]["id"], stall["holder"]["evidence"]) == (freezer.id, "freeze")
    assert (stall["lock"]["name"], stall["lock"]["instance"]) == ("sb_writers.rw_sem", "loop0")
    ended = watcher.wait_for({"stall.id": stall["stall"]["id"], "stall.state": "ended"})
    assert ended["holder"]["cgroup"]["id"] == freezer.id, "whoever thaws it did not freeze it"


def test_a_name_of_any_bytes_stays_text(guest, watcher):
    cgroup = guest.cgroup("hostile")
    rename = r"""name=$(printf 'a"\\\n\xff\033[2J'); ln -s /run/lab/bin/lockload "$name"; """
    with running(guest, rename + inside(cgroup, '"./$name" storm pipe 3600')):
        row = watcher.wait_for(of(cgroup, {"lock.name": "pipe_inode_info.mutex"}))
    assert row["waiter"]["process"]["name"] == 'a"\\\\x0a\\xff\\x1b[2J'


def entry(guest, table, index):
    key = " ".join(str(byte) for byte in index.to_bytes(4, "little"))
    value = json.loads(guest.run(f"bpftool -j map lookup name {table} key {key}"))["value"]
    return f"bpftool map update name {table} key {key} value {' '.join(value)}"


def test_a_lost_end_heals_and_is_counted(guest, watcher):
    """Imitates a wait whose end the probes missed, as happens when the kernel skips a probe.

    It copies a real wait's entries from the BPF maps, and writes them back after the wait has
    ended. The agent must count that wait as lost, add no time for it, and clear it from `buckets`.
    """
    cgroup = guest.cgroup("unlucky")
    with running(guest, "mkdir lost; exec lockload hold file 600000 - - 1 lost") as holding:
        file = wait_for(lambda: guest.run("grep -qs '(waiter) D' /proc/[0-9]*/stat "
                                          "&& ls lost/*/file || true"), "the hold").strip()
        write = f"echo 0 > {cgroup}/cgroup.procs; echo x 1<> {file}; exec sleep 600"
        with running(guest, write) as sleeper:
            watcher.wait_for(of(cgroup, {"stall.state": "ongoing", "lock.kind": "rwsem"}))
            bucket = sleeper.pid * 65 % 512
            restore = [entry(guest, "waits", bucket * 16), entry(guest, "buckets", bucket)]
            guest.run(f"pkill -P {holding.pid} -x holder")
            watcher.wait_for(of(cgroup, {"stall.state": "ended", "lock.kind": "rwsem"}))
            watcher.catch_up()
            before = (watcher.status["lost"]["waits"], watcher.rows_of(cgroup, "inode.i_rwsem"))
            guest.run("\n".join(restore))
            wait_for(lambda: watcher.status["lost"]["waits"] > before[0], "the loss")
            watcher.catch_up()
            assert watcher.rows_of(cgroup, "inode.i_rwsem") == before[1]
            assert entry(guest, "buckets", bucket).endswith(" 0x00" * 64)
