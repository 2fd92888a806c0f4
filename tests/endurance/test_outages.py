"""An outage can starve the agent itself of memory, CPU or disk. It must go on reporting."""
import json
import subprocess
import time

import pytest

from lab import events
from lab.guest import wait_for
from lab.incidents import INCIDENTS
from lab.paths import LOCKBLAME
from lab.replays import REPLAYS
from lab.scenes import MS, Watcher, hold, inside, of, running
from lab.trace import UNFOLDED, Trace

SMAPS_MONITOR = """python3 -ISc 'import os
file = os.open("/proc/{}/smaps_rollup", os.O_RDONLY)
while True: os.pread(file, 4096, 0)'"""
HOG = """python3 -ISc 'import time
memory = b"x" * ({} << 20); print("full", flush=True); time.sleep(3600)'"""
# This program stands for a systemd that has stopped reading its notification socket. It binds a
# socket, fills that socket's queue, and never reads from it.
DEAF_MANAGER = """exec python3 -ISc 'import contextlib, socket, time
manager, sender = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in range(2))
manager.bind("/run/deaf")
with contextlib.suppress(BlockingIOError):
    while True: sender.sendto(b"x", socket.MSG_DONTWAIT, "/run/deaf")
print("full", flush=True); time.sleep(3600)'"""
# Given a process and two offsets in its program, this prints the offset of each whole page between
# them that is in memory. The top bit of a page's entry in `pagemap` says that it is.
PAGES_IN_MEMORY = """python3 -ISc 'import os, sys
pid, first, last = map(int, sys.argv[1:])
program = os.readlink(f"/proc/{pid}/exe")
base = next(int(line.split("-")[0], 16) for line in open(f"/proc/{pid}/maps") if program in line)
pagemap = os.open(f"/proc/{pid}/pagemap", os.O_RDONLY)
for page in range(first // 4096 + 1, last // 4096):
    if os.pread(pagemap, 8, (base // 4096 + page) * 8)[7] & 0x80: print(hex(page * 4096))'"""


def joining(cgroup):
    return f"sh -c 'echo 0 > {cgroup}/cgroup.procs; exec \"$@\"' -"


def agent_in(cgroup, prefix=""):
    return Trace(cgroup.guest, "--interval", "500ms", *UNFOLDED,
                 prefix=f"{joining(cgroup)} {prefix}")


def reports_a_stall_while_it_lasts(guest, trace):
    played = hold(guest, "pipe", 3000)
    stall = trace.wait_for(of(played.waiter, {"type": "stall", "lock.kind": "mutex"}))
    return (stall["stall"]["state"], stall["holder"]["cgroup"]["id"]) == (
        "ongoing", played.holder.id)


def spared_pages_in_use(guest, trace):
    """The pages that agent/trace/reserves.ld lets go from memory, but that the agent has used.

    It had to read each of them from disk, and would have waited for ever if the disk had hung.
    """
    symbols = subprocess.check_output(["nm", "--defined-only", LOCKBLAME], text=True)
    offsets = {name: int(offset, 16) for offset, _, name in map(str.split, symbols.splitlines())}
    return [page for part in ("lockblame_spared_code", "lockblame_spared_data")
            for page in guest.run(f"{PAGES_IN_MEMORY} {trace.job.pid} "
                                  f"{offsets[part]} {offsets[part + '_end']}").split()]


def longest_window_s(trace):
    return max(row["interval_ns"] for row in trace.rows()) / 1e9


@pytest.mark.kernels("6.1")
def test_a_throttled_reader_of_the_agents_memory_map(guest, figure):
    monitor, culprit, victim = (guest.cgroup(name) for name in ("monitor", "culprit", "victim"))
    with Watcher(guest) as watcher:
        maps = f"cut -d' ' -f1 /proc/{watcher.job.pid}/maps"
        before = guest.run(maps)
        with running(guest, inside(monitor, SMAPS_MONITOR.format(watcher.job.pid))) as reader:
            time.sleep(3)
            guest.run(f"""echo '1000 1000000' > {monitor}/cpu.max
                LOCKS=600 /run/lab/wrong-blame/many_locks.sh {culprit} {victim} 3
                modprobe dummy; modprobe -r dummy""")
            assert reports_a_stall_while_it_lasts(guest, watcher)
            assert not reader.done
            guest.run(f"echo max > {monitor}/cpu.max")
        assert guest.run(maps) == before
    figure(f"under a throttled monitor the longest window was {longest_window_s(watcher):.1f} s")
    assert longest_window_s(watcher) < 5


@pytest.mark.kernels("6.12")
def test_an_ordinary_stall_faults_in_no_page(guest):
    with Watcher(guest) as watcher:
        faults = f"cut -d' ' -f10,12 /proc/{watcher.job.pid}/task/{watcher.job.pid}/stat"
        before = guest.run(faults)
        assert reports_a_stall_while_it_lasts(guest, watcher)
        watcher.catch_up()
        assert spared_pages_in_use(guest, watcher) == []
        assert guest.run(faults) == before


@pytest.mark.kernels("6.1", "7.3")
def test_its_code_is_not_evicted_before_its_disk_hangs(guest):
    own = guest.cgroup("agent")
    guest.run("""modprobe -a virtio_blk ext4 crc32c_generic || true
        mkfs.ext4 -qF -N 64 -E nodiscard,lazy_itable_init,lazy_journal_init /dev/vda 64M
        mkdir -p /run/disk; mount -o noinit_itable /dev/vda /run/disk
        cp /run/lab/bin/lockblame /run/disk; umount /run/disk; mount -o ro /dev/vda /run/disk""")
    with agent_in(own, "env PATH=/run/disk") as trace:
        guest.run(f"echo 1G > {own}/memory.reclaim || true; echo 3 > /proc/sys/vm/drop_caches")
        with guest.disk.dead():
            guest.start("dd if=/dev/vda of=/dev/null bs=1M count=4 iflag=direct")
            assert reports_a_stall_while_it_lasts(guest, trace)
    guest.run("umount /run/disk")


@pytest.mark.kernels("6.12")
def test_memory_that_cannot_be_locked_is_a_blind_spot(guest):
    with Trace(guest, prefix="prlimit --memlock=65536 setpriv --bounding-set=-ipc_lock") as trace:
        assert ["CAP_IPC_LOCK" in spot for spot in trace.status["blind_spots"]] == [True]


@pytest.mark.kernels("6.12")
def test_a_module_is_loaded_while_it_can_start_no_thread(guest):
    own = guest.cgroup("agent")
    with agent_in(own) as trace:
        guest.run(f"echo 1 > {own}/pids.max; modprobe dummy; sleep 2; modprobe -r dummy")
        assert reports_a_stall_while_it_lasts(guest, trace)


@pytest.mark.kernels("7.3")
def test_a_module_does_not_cost_a_second_copy_of_the_kernels_symbols(guest):
    with Trace(guest) as trace:
        resident = f"awk '/VmRSS/ {{print $2}}' /proc/{trace.job.pid}/status"
        before = int(guest.run(resident))
        guest.run("modprobe dummy; sleep 5; modprobe -r dummy; sleep 5")
        assert int(guest.run(resident)) < before + 2048


@pytest.mark.kernels("6.12")
def test_twenty_short_stalls_do_not_hide_a_long_one(guest):
    with Trace(guest, "--interval", "60m") as trace:
        for _ in range(22):
            hold(guest, "pipe", 150)
        assert reports_a_stall_while_it_lasts(guest, trace)


def test_a_path_is_waited_for_and_followed(guest):
    parent = guest.cgroup("services")
    service, worker = f"{parent}/web", f"{parent}/web/worker"
    options = ["--cgroup", service, "--exclude-cgroup", f"{service}/quiet"]
    with Trace(guest, "--interval", "60m", "--kind", "mutex", *UNFOLDED, *options) as trace:
        assert f"--cgroup {parent.path}/web" in trace.status["workloads"]["unmatched"]
        ids = [guest.run(f"""mkdir -p {worker} {service}/quiet {parent}/other/web
            for each in {worker} {service}/quiet {parent}/other/web; do
              lockload hold pipe 300 - $each > /dev/null
            done
            stat -c %i {worker}; rmdir {worker} {service}/quiet {service}""").strip()
               for _ in range(2)]
    times = events.time_by(trace.rows(), "waiter.cgroup.id")
    assert set(times) == set(ids) and min(times.values()) >= 300 * MS
    unmatched = [events.field(status, "lockblame.workloads.unmatched")
                 for status in events.select(trace.events, {"type": "status"})]
    assert None in unmatched and unmatched[-1] == unmatched[0]


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("limit, words", [
    ("--as=40000000", "memory"), ("--nofile=30", "open files")])
def test_a_shortage_at_the_start_is_worth_another_try(guest, limit, words):
    job = guest.start(f"prlimit {limit} lockblame run --duration 1s")
    assert job.wait() == 1 and words in job.stderr, job.stderr


@pytest.mark.kernels("6.12")
def test_systemd_does_not_read_its_socket(guest):
    with running(guest, DEAF_MANAGER) as manager:
        wait_for(lambda: manager.stdout, "a full socket")
        with Trace(guest, prefix="env NOTIFY_SOCKET=/run/deaf WATCHDOG_USEC=300000") as trace:
            assert reports_a_stall_while_it_lasts(guest, trace)


@pytest.mark.kernels("6.12")
def test_inside_each_incident_and_short_of_memory_and_cpu(guest, figure):
    """The agent runs in a parent cgroup with tight memory and CPU limits.

    It shares those limits with each script's victim, and with a process that takes most of the
    memory.
    """
    pod = guest.cgroup("pod")
    guest.run(f"""echo '+cpu +memory' > {pod}/cgroup.subtree_control
                  echo 1 > {pod}/cpu.weight""")
    scripts = [*(f"incidents/{name}" for name in INCIDENTS), *(f"hangs/{name}" for name in REPLAYS)]
    with agent_in(pod.child("agent")) as trace, running(
            guest, inside(pod.child("hog"), HOG.format(280))) as hog:
        for script in scripts:
            # The victim of mmap_lock.sh allocates 256 MiB, so the limit must leave room for that.
            heap = 256 if script == "incidents/mmap_lock" else 0
            guest.run(f"echo {400 + heap}M > {pod}/memory.max")
            victim = pod.child(script.rpartition("/")[2])
            guest.run(f"/run/lab/{script}.sh {guest.cgroup('culprit')} {victim} 2", 600)
            trace.wait_for(of(victim))
        assert not hog.done
        assert reports_a_stall_while_it_lasts(guest, trace)
        assert spared_pages_in_use(guest, trace) == []
    figure(f"inside every incident the longest window was {longest_window_s(trace):.1f} s")
    assert longest_window_s(trace) < 5


@pytest.mark.kernels("6.12")
def test_the_probes_cost_is_near_the_kernels_own_account(guest, figure):
    guest.run("sysctl -q kernel.bpf_stats_enabled=1")
    with Trace(guest, "--metrics", "127.0.0.1:9464") as trace:
        listed, page = guest.run("""lockload storm pipe 3 4 > /dev/null; bpftool -j prog show
            busybox wget -qO- 127.0.0.1:9464/metrics""").split("\n", 1)
    guest.run("sysctl -q kernel.bpf_stats_enabled=0")
    probes = [each for each in json.loads(listed) if each["type"] == "tracing"]
    ours = trace.status["probes"]
    share = ours["cpu_ns"] / sum(each.get("run_time_ns", 0) for each in probes)
    figure(f"the probes' own estimate is {share:.2f} of the kernel's account")
    assert 0.3 < share < 1.5
    assert ours["runs"] == pytest.approx(sum(each.get("run_cnt", 0) for each in probes), rel=0.1)
    metrics = dict(line.rsplit(" ", 1) for line in page.splitlines())
    assert float(metrics["lockblame_probe_seconds_total"]) == pytest.approx(
        ours["cpu_ns"] / 1e9, rel=0.2)
