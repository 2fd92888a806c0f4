"""A system call that sleeps again and again, or keeps being restarted, counts as one wait."""
import contextlib

import pytest

from lab import events
from lab.guest import wait_for
from lab.scenes import MS, inside, of, running
from lab.stage import NFS_OPTIONS, NFS_PORT


def timed(step, setup="pass"):
    """A command that prints how many nanoseconds one Python statement took."""
    return (f"python3 -ISc 'import os, time; {setup}; start = time.monotonic_ns(); {step}; "
            "print(time.monotonic_ns() - start)'")


def only_hang(watcher, cgroup, cause):
    watcher.wait_for(of(cgroup, {"cause.kind": cause, "hang.state": "ended"}))
    watcher.catch_up()
    hangs = watcher.hangs(of(cgroup, {"cause.kind": cause}))
    assert len({event["hang"]["id"] for event in hangs}) == 1, hangs
    return hangs[-1]["hang"]["duration_ns"]


def test_a_dead_nfs_server_is_one_hang_and_a_live_one_is_none(guest, watcher, figure):
    served, victim = guest.cgroup("served"), guest.cgroup("victim")
    folder = guest.run("modprobe nfsv3; ip link set lo up; mktemp -d").strip()
    with running(guest, f"exec python3 -IS /run/lab/hangs/nfs_server.py {NFS_PORT}") as server:
        wait_for(lambda: server.stdout, "the server")
        guest.run(f"mount -i -t nfs -o {NFS_OPTIONS} 127.0.0.1:/export {folder}")
        guest.run(inside(served, timed(f'[os.stat("{folder}") for _ in range(1000)]')))
    client = guest.start(inside(victim, timed(f'os.path.exists("{folder}")')))
    watcher.wait_for(of(victim, {"cause.kind": "nfs", "hang.state": "ongoing"}))
    # The NFS client wakes to retry every 3 s, so 9 s covers several of its sleeps. The forced
    # unmount then makes the waiting call fail.
    guest.run(f"""sleep 9
                  python3 -ISc 'import ctypes; ctypes.CDLL(None).umount2(b"{folder}", 3)'""")
    by_its_clock, lasted = int(client.result()), only_hang(watcher, victim, "nfs")
    figure(f"dead NFS server: one hang of {lasted / MS:.0f} ms, {lasted / by_its_clock:.2f} of its "
           "own clock")
    assert lasted == pytest.approx(by_its_clock, rel=0.1)
    assert not watcher.hangs(of(served))


@contextlib.contextmanager
def disk_with_a_small_dirty_limit(guest):
    folder = guest.run("mktemp -d").strip()
    guest.run(f"""modprobe -a virtio_blk ext4 crc32c_generic || true
                  mkfs.ext4 -qF -O ^has_journal -N 4096 -E nodiscard /dev/vda 512M
                  mount -o noinit_itable /dev/vda {folder}
                  echo 4000000 > /proc/sys/vm/dirty_bytes""")
    try:
        with guest.disk.limited_to(6 << 20):
            yield folder
    finally:
        guest.run(f"echo 20 > /proc/sys/vm/dirty_ratio; umount {folder}")


def test_a_writer_at_the_dirty_limit_hangs_only_if_it_makes_no_progress(guest, watcher, figure):
    slowed, stuck = guest.cgroup("slowed"), guest.cgroup("stuck")
    with disk_with_a_small_dirty_limit(guest) as folder:
        def write_at_once(cgroup, name):
            return guest.start(inside(cgroup, timed(
                "os.write(file, bytes(30 << 20))",
                f'file = os.open("{folder}/{name}", os.O_WRONLY | os.O_CREAT)')))

        assert int(write_at_once(slowed, "first").result()) > 2000 * MS
        writer = write_at_once(stuck, "second")
        watcher.wait_for(of(stuck, {"cause.kind": "dirty-limit"}))
        with guest.disk.dead():
            watcher.wait_for(of(stuck, {"cause.kind": "dirty-limit", "hang.state": "ongoing"}))
            guest.run("sleep 3")
        writer.result()
    watcher.catch_up()
    longest = max(hang["hang"]["duration_ns"] for hang in watcher.hangs(of(stuck)))
    figure(f"dirty limit behind a dead disk: a hang of {longest / MS:.0f} ms")
    assert longest > 3500 * MS
    assert watcher.blocking(of(slowed, {"cause.kind": "dirty-limit"}))
    assert not watcher.hangs(of(slowed, {"cause.kind": "dirty-limit"}))


def test_retries_are_counted_while_the_lock_changes_hands_often(guest, watcher, figure):
    if not guest.kernel.lists_data:
        pytest.skip("this kernel does not list rtnl_mutex, and status names that blind spot")
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    holds = f"exec bash -c 'while true; do lockload hold network 80 {culprit} - 0; done'"
    with running(guest, holds):
        by_its_clock = int(guest.run(inside(victim, """python3 -ISc 'import os, time
setting = os.open("/proc/sys/net/ipv4/conf/lo/forwarding", os.O_WRONLY)
end, slow = time.monotonic() + 15, 0
while time.monotonic() < end:
    for value in b"1", b"0":  # only a change takes the lock
        start = time.monotonic_ns(); os.pwrite(setting, value, 0)
        took = time.monotonic_ns() - start; slow += took * (took > 5e6); time.sleep(.002)
print(slow)'""")))
    watcher.catch_up()
    rows = watcher.blocking(of(victim, {"cause.kind": "retry"}))
    share = events.total_ns(rows) / by_its_clock
    figure(f"retries in holds of 80 ms: {share:.2f} of its own clock")
    # The agent finds retries by sampling, and only about 50 of its samples in all fall within the
    # holds, so these bounds are wide.
    assert 0.6 < share < 1.3
    assert set(events.time_by(rows, "holder.cgroup.id")) <= {None, culprit.id}
