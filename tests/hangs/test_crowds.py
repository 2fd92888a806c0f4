"""A crowd of sleeping threads hides nobody."""
import pytest

from lab import events
from lab.guest import wait_for
from lab.scenes import MS, inside, mounted, of, running
from lab.trace import UNFOLDED, Trace

SILENT_SERVER = """exec python3 -ISc 'import ctypes, os, sys, time
options = b"fd=%d,rootmode=40000,user_id=0,group_id=0" % os.open("/dev/fuse", os.O_RDWR)
assert not ctypes.CDLL(None).mount(b"silent", sys.argv[1].encode(), b"fuse", 0, options)
print("mounted", flush=True); time.sleep(3600)'"""


def test_ten_services_are_told_beside_10000_stuck_threads(guest, figure):
    crowd, services = guest.cgroup("crowd"), [guest.cgroup("service") for _ in range(10)]
    folder = guest.run("modprobe fuse; mktemp -d").strip()
    with Trace(guest, own_pids=True) as trace:
        with running(guest, f"{SILENT_SERVER} {folder}") as server:
            wait_for(lambda: server.stdout, "the mount")
            with running(guest, inside(crowd, f"sleepers 10000 {folder}")) as sleepers:
                wait_for(lambda: sleepers.stdout, "the crowd")
                trace.wait_for(of(crowd, {"hang.state": "ongoing"}))
                for service in services:
                    guest.start(inside(service, f"sleepers 1 {folder}"))
                firsts = [trace.wait_for(of(service, {"hang.state": "ongoing"}))
                          for service in services]
                wait_for(lambda: any(hang["hang"]["waiters"] > 10000 for hang in trace.hangs()),
                         "the whole crowd")
        for service in services:
            guest.run(f"echo 1 > {service}/cgroup.kill")
        guest.run(f"umount -l {folder}")
    latest = max(hang["hang"]["duration_ns"] for hang in firsts)
    figure(f"beside 10,000 stuck threads, the last of ten services was told "
           f"{latest / MS - 1000:.0f} ms past --hang; lost: {trace.status['lost']}")
    # The delay is the agent's work on 10,000 threads, which takes several times as long on an
    # emulated arm64 CPU. A service that had to queue behind the crowd would wait far longer still.
    assert latest - 1000 * MS < (6000 if guest.kernel.is_arm64 else 2000) * MS
    assert all(hang["cause"]["kind"] == "fuse" for hang in firsts)


@pytest.mark.kernels("6.12")
def test_more_waits_than_a_cpu_has_rows_keep_their_holder_when_they_end_together(guest, figure):
    service, freezer = guest.cgroup("slice").child("crowded.service"), guest.cgroup("freezer")
    in_one_window = ("--interval", "300s", *UNFOLDED, "--output", "stdout,buffer=64M")
    with mounted(guest, "ext4") as folder, Trace(guest, *in_one_window) as trace:
        guest.run(inside(freezer, f"fsfreeze -f {folder}"))
        crowd = guest.start(f"exec taskset -c 0 crowd {service}/child 600 {folder}/file")
        trace.wait_for({"type": "stall", "waiter.name": "crowded.service"})
        guest.run(f"sleep 12; fsfreeze -u {folder}")
        crowd.result()
    rows = trace.rows({"waiter.name": "crowded.service"})
    # After the thaw the crowd also queues for other locks. A row that overflowed has no lock.
    on_the_freeze = [row for row in trace.rows()
                     if events.field(row, "lock.name") in ("sb_writers.rw_sem", None)]
    share = events.time_by(rows, "holder.cgroup.id")[freezer.id] / events.total_ns(on_the_freeze)
    figure(f"600 cgroups that are let go at once: {share:.1%} on their holder; all waits: "
           f"{events.time_by(trace.rows(), 'lock.name').most_common(4)}")
    assert share > 0.95
