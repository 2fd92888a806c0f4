"""Hardened hosts, which hide kernel addresses or forbid some operations.

The agent must report what it still can, and `lockblame doctor` must name what is missing.
"""
import contextlib
import json

import pytest

from lab import events, kernels
from lab.guest import KERNEL_COMPLAINT, Guest
from lab.scenes import hold, of
from lab.trace import UNFOLDED, Trace

ONE_WINDOW = ("--interval", "60m", *UNFOLDED)
WITHOUT_OPENAT2 = """import errno, os, seccomp, sys
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(getattr(errno, sys.argv[1])), "openat2")
rules.load()
os.execvp(sys.argv[2], sys.argv[2:])"""


def findings(guest, prefix=""):
    result = json.loads(guest.run(f"{prefix} lockblame doctor --json"))
    return {finding["check"]: finding for finding in result["findings"]}


@contextlib.contextmanager
def sysctl(guest, name, value):
    before = guest.run(f"sysctl -n {name}; sysctl -qw {name}={value}").strip()
    yield
    guest.run(f"sysctl -qw {name}={before}")


def known_wait(guest, kind="file", prefix=""):
    """Traces a wait of 500 ms, and asserts that its time and its holder are reported rightly.

    Returns the trace and the wait's largest row.
    """
    with Trace(guest, *ONE_WINDOW, prefix=prefix) as trace:
        played = hold(guest, kind, 500)
    rows = trace.rows(of(played.waiter, {"holder.cgroup.id": played.holder.id}))
    assert events.total_ns(rows) == pytest.approx(played.elapsed_ns[0], rel=0.15)
    assert not events.KERNEL_ADDRESS.search(trace.job.stdout)
    return trace, events.heaviest(rows)


def test_with_addresses_hidden_even_from_root_nothing_is_lost(guest):
    culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
    with sysctl(guest, "kernel.kptr_restrict", 2):
        assert int(guest.run("grep -m1 ' T schedule$' /proc/kallsyms").split()[0], 16) == 0
        with Trace(guest, *ONE_WINDOW) as trace:
            played = hold(guest, "file", 300)
            guest.run(f"/run/lab/incidents/cgroup_mutex.sh {culprit} {victim} 2")
    assert trace.status["missing"] == []
    row = events.heaviest(trace.rows(of(played.waiter, {"lock.name": "inode.i_rwsem"})))
    assert row["holder"]["cgroup"]["id"] == played.holder.id
    assert (row["waiter"]["syscall"], bool(row["holder"]["stack"])) == ("write", True)
    assert trace.rows({"lock.name": "cgroup_mutex", "lock.name_source": "symbol"})


@pytest.mark.kernels("6.12")
def test_with_constants_blinded(guest):
    with sysctl(guest, "net.core.bpf_jit_harden", 2):
        trace, _ = known_wait(guest)
    assert trace.status["missing"] == []


@pytest.mark.kernels("6.12")
def test_an_old_version_with_the_tracepoints_is_traced(guest):
    old = "setarch --uname-2.6"
    assert findings(guest, old)["kernel"]["verdict"] == "limited"
    trace, _ = known_wait(guest, prefix=old)
    assert trace.events[0]["host"]["os"]["kernel"].startswith("2.6.")


@pytest.mark.kernels("6.12")
def test_doctor_gives_the_fix_of_this_platform(guest):
    guest.run("""awk '$2 ~ /[tTwW]/' /proc/kallsyms > /tmp/functions
                 echo 'Linux version 6.12.1-talos' > /tmp/version""")
    talos = """unshare -m sh -c 'mount --bind /tmp/functions /proc/kallsyms
                                 mount --bind /tmp/version /proc/version; exec "$@"' -"""
    symbols = findings(guest, talos)["symbols"]
    assert symbols["verdict"] == "limited"
    assert "Talos" in symbols["fix"] and "CONFIG_KALLSYMS_ALL" in symbols["fix"]


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("error", ["ENOSYS", "EPERM"])
def test_containers_are_named_without_openat2(guest, error):
    (guest.shared / "without_openat2.py").write_text(WITHOUT_OPENAT2)
    container = "a" * 64
    named = guest.run(f"""
        root=$(mktemp -d); mkdir -p $root/data/containers/{container} $root/var/lib
        ln -s /data $root/var/lib/docker
        echo '{{"Name":"/web"}}' > $root/data/containers/{container}/config.v2.json
        echo /system.slice/docker-{container}.scope |
          python3 /lab/without_openat2.py {error} lockblame identify --host-root $root""")
    assert json.loads(named)["name"] == "web"


@pytest.mark.kernels("6.12")
def test_it_starts_in_a_root_with_nothing_but_the_kernels_files(guest):
    guest.run("mkdir -p /tmp/empty/{proc,sys}; cp /run/lab/bin/lockblame /tmp/empty")
    empty = """unshare -m sh -c 'mount --rbind /proc /tmp/empty/proc
        mount --rbind /sys /tmp/empty/sys; PATH=/ exec /usr/sbin/chroot /tmp/empty "$@"' -"""
    trace, _ = known_wait(guest, prefix=empty)
    assert trace.status["missing"] == []


@pytest.mark.parametrize("name", ["6.1", "7.3"])
def test_under_lockdown_it_gives_times_and_releasing_holders(name):
    with Guest(kernels.fetch(name), cpus=2, append="lockdown=confidentiality") as guest:
        lockdown = findings(guest)["lockdown"]
        assert lockdown["verdict"] == "limited" and "lockdown=integrity" in lockdown["fix"]
        trace, row = known_wait(guest, "pipe")
        assert (row["lock"]["kind"], row["waiter"]["syscall"]) == ("mutex", "write")
        assert any("lockdown" in spot for spot in trace.status["blind_spots"])
        assert not KERNEL_COMPLAINT.search(guest.console), guest.console
