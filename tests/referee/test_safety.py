"""Runs the probes under many kinds of load, in a kernel with lockdep and KASAN.

The main check is in the `guest` fixture, which fails a test if the kernel has logged a warning.
"""
import contextlib
import os
import re
import shutil

import pytest

from lab import events
from lab.guest import wait_for
from lab.paths import ROOT, WORKLOADS
from lab.replays import REPLAYS
from lab.scenes import inside, of, running, storm
from lab.trace import Trace

STORMS = re.findall(r'\{"(\w+)", +do_', (WORKLOADS / "lockload" / "storm.h").read_text())
# These options make the agent do as much as it can. It takes a stack for every wait, and examines
# every wait of 1 ms or more as a stall or a hang.
EAGER = ("--split", "thread,instance,caller", "--stall", "1ms", "--hang", "1ms",
         "--interval", "2s", "--user-stacks", "--show-command-lines")


@pytest.fixture(scope="class")
def agents(booted):
    plain, eager = Trace(booted), Trace(booted, *EAGER)
    with plain, eager:
        yield plain, eager


class TestUnderTwoAgents:
    def test_every_storm(self, guest, agents):
        assert len(STORMS) >= 17
        cgroup, churn = guest.cgroup("storms"), guest.cgroup("churn")
        # The storm `direct` needs a disk, and /tmp is a tmpfs. test_every_replay covers direct I/O.
        for kind in sorted(set(STORMS) - {"direct"}):
            load = f"{kind} 2 {2 if kind == 'pingpong' else 5} {churn if kind == 'mkdir' else ''}"
            guest.run(inside(cgroup, f"lockload storm {load}"))
        for kind in ("spinlock", "mutex", "rwsem"):
            for agent in agents:
                agent.wait_for(of(cgroup, {"lock.kind": kind}))

    @pytest.mark.parametrize("name", REPLAYS)
    def test_every_replay(self, guest, agents, name):
        culprit, victim = guest.cgroup("culprit"), guest.cgroup("victim")
        guest.run(f"/run/lab/hangs/{name}.sh {culprit} {victim} 4", 900)
        for agent in agents:
            agent.wait_for(of(victim))

    def test_file_locks_pipes_and_mutexes_that_come_and_go(self, guest, agents):
        cgroups = [guest.cgroup("churn") for _ in range(2)]
        folder = guest.run("mktemp -d").strip()
        churn = f"python3 -IS /run/lab/hangs/blocker_churn.py {folder}"
        with running(guest, inside(cgroups[0], churn)), running(guest, inside(cgroups[1], churn)):
            for agent in agents:
                for kind in ("file-lock", "pipe", "program-lock"):
                    agent.wait_for(of(cgroups[0], {"cause.kind": kind}), 600)
            guest.run("sleep 30")

    def test_stacks_of_tasks_that_are_exiting(self, guest, agents):
        cgroup = guest.cgroup("brief")
        brief = "bash -c 'while true; do lockload hold dir 500 - - 3; done'"
        with storm(guest.cgroup("forks"), "fork", 1), running(guest, inside(cgroup, brief)):
            wait_for(lambda: len([stall for stall in agents[0].stalls(of(cgroup, {
                "stall.state": "ongoing"})) if "stack" in stall["waiter"]]) >= 10, "live stacks",
                900)

    def test_movers_and_forks_that_real_time_tasks_keep_preempting(self, guest, agents):
        outer = guest.cgroup("movers")
        with contextlib.ExitStack() as load:
            load.enter_context(running(guest, "exec chrt -f 1 lockload storm nap 3600 3"))
            for cgroup in (outer.child(name) for name in "abc"):
                moving = f"while true; do echo 0 > {cgroup}/cgroup.procs; done"
                load.enter_context(running(guest, moving))
            load.enter_context(storm(guest.cgroup("forks"), "fork", 2))
            wait_for(lambda: events.count(agents[1].rows({"lock.kind": "percpu-rwsem"})) >= 20,
                     "waits for the movers", 900)


def test_a_stop_and_a_kill_under_a_storm(guest):
    cgroup = guest.cgroup("storm")
    with storm(cgroup, "pipe", 2):
        stopped, killed = (Trace(guest, "--cgroup", cgroup, *EAGER) for _ in range(2))
        for agent in (stopped, killed):
            wait_for(lambda: agent.rows(of(cgroup)), "the storm's waits", 600)
        stopped.job.signal("TERM")
        killed.job.signal("KILL")
        assert (stopped.job.wait(), killed.job.wait()) == (0, 137)


def test_the_benchmarks_cycle_of_tracers(guest):
    """Runs one round of the benchmark, which attaches and detaches each of its tracers in turn.

    If the variable PERF has the path of a perf built with BPF support, perf is one of them.
    """
    project = guest.shared / "project"
    for package in ("bench", "lab"):
        shutil.copytree(ROOT / "tests" / package, project / "tests" / package)
    (project / "build").symlink_to("/run/lab/bin")
    if perf := os.environ.get("PERF", ""):
        shutil.copy(perf, project / "perf")
    printed = guest.run(f"""cd /lab/project/tests
        python3 -m bench --rounds 1 --seconds 1 --idle-windows 0 --program-rounds 0 \\
            {perf and "../perf"}""", 1800)
    assert "Throughput against no tracing" in printed
