"""The agent on hosts that deny it privileges, or that hide the kernel's symbols or types."""
import pytest

from lab import events
from lab.scenes import hold, of
from lab.trace import UNFOLDED, Trace

# This script mounts a copy of the kernel's BTF with one type renamed, so that the kernel seems to
# have no lock contention tracepoints.
NO_TRACEPOINTS = """sed 's/btf_trace_contention_begin/btf_trace_contention_bXgin/' \
    /sys/kernel/btf/vmlinux > /tmp/btf; mount --bind /tmp/btf /sys/kernel/btf/vmlinux"""


@pytest.mark.kernels("6.1")
@pytest.mark.parametrize("setup, runner, cause, fix", [
    ("true", "setpriv --reuid 65534", "no privilege", "sudo"),
    ("true", "unshare -Ur", "user namespace", "CAP_BPF"),
    ("mount -t tmpfs none /sys/kernel/btf", "", "no BTF", "CONFIG_DEBUG_INFO_BTF"),
    (NO_TRACEPOINTS, "", "no lock contention tracepoints", "CONFIG_BPF_EVENTS"),
], ids=["unprivileged", "user-namespace", "no-btf", "no-tracepoints"])
def test_a_host_that_cannot_trace_exits_3_with_the_fix(guest, setup, runner, cause, fix):
    job = guest.start(f"unshare -m bash -e <<'END'\n{setup}\n{runner} lockblame run\nEND")
    assert (job.wait(), job.stdout) == (3, "")
    (line,) = job.stderr.splitlines()
    assert cause in line and fix in line


@pytest.mark.kernels("6.1")
@pytest.mark.parametrize("command, value", [
    ("report --duration 1s --cgroup", "/absent"), ("run --cgroup-id", "987654")])
def test_a_cgroup_that_does_not_exist_exits_2(guest, command, value):
    job = guest.start(f"lockblame {command} {value}")
    assert job.wait() == 2
    (line,) = job.stderr.splitlines()
    assert value in line


def test_with_no_symbols_it_names_what_it_can(guest):
    hiding = "unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms; exec \"$@\"' -"
    with Trace(guest, "--interval", "60m", *UNFOLDED, prefix=hiding) as trace:
        played = hold(guest, "file", 300)
    assert {"stacks", "global_names", "releases"} <= set(trace.status["missing"])
    assert {"slab_members", "zone_names", "interrupt_context"} <= set(trace.status["features"])
    row = events.heaviest(trace.rows(of(played.waiter, {"lock.name": "inode.i_rwsem"})))
    assert (row["lock"]["instance"], row["holder"]["cgroup"]["id"]) == ("file", played.holder.id)
    assert "stack" not in row["waiter"]
    assert not events.KERNEL_ADDRESS.search(trace.job.stdout)


@pytest.mark.kernels("6.1", "6.12")
def test_the_probes_load_without_cap_sys_admin(guest):
    """These kernels lack a kfunc that the probes can use. libbpf would search the modules' BTF for
    it, which needs CAP_SYS_ADMIN. bpf/tracer/loader.cpp prevents that search."""
    assert guest.run("ls /sys/kernel/btf").split() != ["vmlinux"]
    least = "setpriv --bounding-set=-all,+bpf,+perfmon"
    with Trace(guest, prefix=least) as trace:
        assert trace.status["missing"] == []


@pytest.mark.kernels("6.12")
def test_without_data_symbols_a_global_goes_by_its_caller(guest):
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    guest.run("awk '$2 ~ /[tTwW]/' /proc/kallsyms > /tmp/functions")
    hiding = "unshare -m sh -c 'mount --bind /tmp/functions /proc/kallsyms; exec \"$@\"' -"
    with Trace(guest, "--kind", "mutex", *UNFOLDED, prefix=hiding) as trace:
        guest.run(f"/run/lab/incidents/cgroup_mutex.sh {culprit} {victim} 2")
    assert trace.status["missing"] == ["global_names"]
    assert trace.rows({"lock.name": "@cgroup_kn_lock_live", "lock.name_source": "caller"})
    assert not trace.rows({"lock.name_source": "symbol"})
