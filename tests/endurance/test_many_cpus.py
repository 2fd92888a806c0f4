"""Guests with far more CPUs than the machine that runs the tests."""
import json

import pytest

from lab import events, kernels
from lab.guest import KERNEL_COMPLAINT, Guest
from lab.scenes import MS, hold, of
from lab.trace import UNFOLDED, Trace

CPUS = 64
# A queued spinlock goes to its waiters strictly in turn, but the host runs only a few of the 64
# emulated CPUs at once. The queue can then stand still for a minute, even with no probes loaded. So
# this guest is allowed to detect its hypervisor. Its kernel then lets any running CPU take a
# spinlock, but does not trace the waits for spinlocks.
UNQUEUED_SPINLOCKS = ("-cpu", "max,+hypervisor")


def tables_mib(guest):
    return sum(table["bytes_memlock"] for table in json.loads(
        guest.run("bpftool -j map show"))) / (1 << 20)


def test_totals_and_blame_hold_on_64_cpus():
    with Guest(kernels.fetch("6.12"), cpus=CPUS, qemu=UNQUEUED_SPINLOCKS) as guest:
        holder, waiter = guest.cgroup("holder"), guest.cgroup("waiter")
        with Trace(guest, "--interval", "2s", *UNFOLDED) as trace:
            print(f"tables at {CPUS} CPUs: {tables_mib(guest):.1f} MiB")
            spread = guest.run(f"""for cpu in {{0..{CPUS - 1}}}; do
                taskset -c $cpu lockload hold pipe 100 {holder} {waiter}; done""", 900).split()
            crowd = hold(guest, "file", 3000, waiters=2 * CPUS)
        assert not KERNEL_COMPLAINT.search(guest.console), guest.console
        rows = trace.rows(of(waiter, {"lock.name": "pipe_inode_info.mutex"}))
        crowded = trace.rows(of(crowd.waiter, {"lock.name": "inode.i_rwsem"}))
        assert trace.status["lost"]["rows"] == 0
    assert events.count(rows) == CPUS
    assert CPUS * 100 * MS <= events.total_ns(rows) <= sum(map(int, spread))
    assert events.time_by(rows, "holder.cgroup.id")[holder.id] >= 0.99 * CPUS * 100 * MS
    assert events.count(crowded) == 2 * CPUS
    assert events.total_ns(crowded) == pytest.approx(sum(crowd.elapsed_ns), rel=0.05)
    blame = events.time_by(crowded, "holder.cgroup.id")
    assert blame[crowd.holder.id] >= 2 * CPUS * 2950 * MS
    assert set(blame) <= {None, crowd.holder.id, crowd.waiter.id}


def test_tables_follow_the_cpus_that_are_there():
    # This needs Linux 6.1. Later kernels lower possible_cpus to the number that the firmware lists.
    with Guest(kernels.fetch("6.1"), cpus=2, append="possible_cpus=255") as guest:
        assert guest.run("cat /sys/devices/system/cpu/possible") == "0-254\n"
        with Trace(guest):
            sparse = tables_mib(guest)
        # This prefix runs the agent with a false sysfs file, which says that all 255 CPUs are
        # online.
        pretending = """unshare -m sh -c 'echo 0-254 > /tmp/online
            mount --bind /tmp/online /sys/devices/system/cpu/online; exec "$@"' -"""
        guest.run("while bpftool map show | grep -q row_pool; do sleep 0.2; done")
        with Trace(guest, prefix=pretending):
            full = tables_mib(guest)
    print(f"tables with 255 possible CPUs: {sparse:.1f} MiB for 2, {full:.1f} MiB for all")
    assert sparse < 16 < full < 40
