"""The options that choose, split and hide rows."""
import contextlib
import re

import pytest

from lab import events
from lab.scenes import hold, inside, of, storm
from lab.trace import UNFOLDED, Trace


def waiters(trace):
    return set(events.time_by(trace.rows(), "waiter.cgroup.path"))


def test_a_cgroup_selects_its_later_children_and_no_sibling(guest):
    parent, sibling = guest.cgroup("parent"), guest.cgroup("sibling")
    excluded = parent.child("excluded")
    with Trace(guest, "--cgroup-id", parent.id, "--exclude-cgroup", excluded, *UNFOLDED,
               "--interval", "60m") as trace:
        child, below_excluded = parent.child("later").child("deeper"), excluded.child("below")
        for waiter in (sibling, below_excluded):
            guest.run(f"lockload hold pipe 50 - {waiter}")
        guest.run(f"lockload hold dir 300 {sibling} {child}")
    assert waiters(trace) == {child.path}
    rows = trace.rows({"lock.name": "inode.i_rwsem"})
    assert events.heaviest(rows)["holder"]["cgroup"]["path"] == sibling.path


def test_paths_apply_to_cgroups_that_are_busy_while_the_agent_starts(guest):
    """At a cgroup's first wait, the probes decide for good whether it passes the filters."""
    parent = guest.cgroup("parent")
    chosen, excluded = parent.child("chosen"), parent.child("excluded")
    with contextlib.ExitStack() as agents:
        with storm(chosen, "pipe"), storm(excluded, "pipe"):
            choosing = agents.enter_context(Trace(guest, "--cgroup", chosen, *UNFOLDED))
            excluding = agents.enter_context(
                Trace(guest, "--cgroup-id", parent.id, "--exclude-cgroup", excluded, *UNFOLDED))
        for waiter in (chosen, excluded):
            guest.run(f"lockload hold dir 50 - {waiter}")
    assert waiters(choosing) == waiters(excluding) == {chosen.path}


@pytest.mark.kernels("6.1")
def test_kind_cpu_and_lock(guest):
    wanted, wrong_cpu, wrong_kind = (guest.cgroup(name) for name in ("wanted", "cpu", "kind"))
    with Trace(guest, "--kind", "rwsem:write", "--cpu", "1-2", "--lock", "shmem_*",
               *UNFOLDED) as trace:
        guest.run(f"""taskset -c 2 lockload hold file 50 - {wanted}
                      taskset -c 3 lockload hold file 50 - {wrong_cpu}
                      taskset -c 2 lockload hold pipe 50 - {wrong_kind}
                      ({inside(wrong_kind, "taskset -c 1,2 lockload storm mmap 1")})""")
    assert waiters(trace) == {wanted.path}


@pytest.mark.kernels("6.12")
@pytest.mark.parametrize("option, offset, waits", [("--pid", 1, 3), ("--tid", 2, 1)])
def test_a_process_or_one_of_its_threads(guest, option, offset, waits):
    # The script below sets ns_last_pid so that lockload gets the pid `first`. Its waiting process
    # then gets `first + 1`, and that process's other threads get the ids after that.
    first = 20000 + 100 * offset
    with Trace(guest, option, first + offset, "--kind", "mutex", *UNFOLDED) as trace:
        guest.run(f"""lockload hold pipe 50 - -
                      echo {first - 1} > /proc/sys/kernel/ns_last_pid
                      lockload hold pipe 50 - - 3; true""")
    assert events.count(trace.rows()) == waits
    assert set(events.time_by(trace.rows(), "waiter.process.pid")) == {first + 1}


@pytest.mark.kernels("7.3")
def test_splits_and_addresses(guest):
    cgroup = guest.cgroup("split")
    with Trace(guest, "--split", "thread,instance,caller", "--show-addresses", "--max-stack", 2,
               "--interval", "60m", *UNFOLDED) as trace:
        guest.run(f"lockload hold file 50 - {cgroup} 3; lockload hold dir 50 - {cgroup}")
    rows = trace.rows(of(cgroup, {"lock.name": "inode.i_rwsem"}))
    assert len(events.time_by(rows, "waiter.process.thread.id")) == 4
    assert len(events.time_by(rows, "lock.address")) == 2
    assert len(events.time_by(rows, "waiter.caller")) == 2
    assert all(events.KERNEL_ADDRESS.search(row["lock"]["address"]) for row in rows)
    assert {len(row["waiter"]["stack"]) for row in rows} == {2}


@pytest.mark.kernels("7.3")
def test_folding_conserves_time_and_hiding_leaves_the_relation(guest):
    parent = guest.cgroup("folded")
    with Trace(guest, "--cgroup", parent, "--max-rows", 1, "--hide", "holder,process,stack",
               "--interval", "60m") as trace:
        elapsed = sum(int(guest.run(f"lockload hold file {ms} - {parent.child(f'ms{ms}')}"))
                      for ms in (900, 500, 100))
    named, by_waiter, rest = trace.rows()
    assert (named["relation"], named["waiter"]["name"]) == ("neighbour", f"{parent.path}/ms900")
    assert "holder" not in named and not {"process", "stack"} & named["waiter"].keys()
    assert by_waiter["folded"] and "lock" not in by_waiter and "waiter" in by_waiter
    assert rest["folded"] and "waiter" not in rest
    assert events.total_ns(trace.rows()) >= 1500 * 1e6 and events.count(trace.rows()) >= 3
    assert named["wait"]["total_ns"] <= elapsed


@pytest.mark.kernels("6.12")
def test_a_hidden_process_is_not_named_by_its_memory_map(guest):
    one, other = guest.cgroup("one"), guest.cgroup("other")
    with Trace(guest, "--hide", "process", *UNFOLDED) as trace:
        guest.run(f"/run/lab/incidents/mmap_lock.sh {one} {other} 3")
    assert trace.rows(of(other, {"lock.name": "mm_struct.mmap_lock"}))
    # mmap_lock.sh names its processes "victim" and "culprit", and neither name may appear. The
    # pattern skips JSON keys, since an `incident` event has a key "culprit".
    assert not re.search(r'"(victim|culprit)\\?"(?!:)', trace.job.stdout)


@pytest.mark.kernels("6.12")
def test_a_hybrid_host(guest):
    cgroup = guest.cgroup("hybrid")
    hybrid = ("unshare -m sh -c 'mount -t tmpfs v1 /sys/fs/cgroup; mkdir /sys/fs/cgroup/unified; "
              "mount -t cgroup2 v2 /sys/fs/cgroup/unified; exec \"$@\"' -")
    with Trace(guest, "--cgroup", f"/sys/fs/cgroup/unified{cgroup.path}", prefix=hybrid) as trace:
        guest.run(f"lockload hold pipe 100 - {cgroup}")
        hold(guest, "pipe", 100)
    assert waiters(trace) - {None} == {cgroup.path}
