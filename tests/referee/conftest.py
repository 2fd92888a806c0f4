"""Boots the referee, a debug kernel that checks the probes' safety and records who holds each lock.

It is built from Linux 7.3, unless the variable LINUX names another version, as in LINUX=6.12.
"""
import os
import re

import pytest

from lab.guest import KERNEL_COMPLAINT, Guest
from lab.trace import UNFOLDED, Trace
from referee import kernel
from referee.judge import WINDOW_MS, Judge
from referee.progress import Progress
from referee.record import Recorder

LINUX = os.environ.get("LINUX", "7.3")
# kasan_multi_shot makes KASAN report every error. The other options only save time, since this
# debug kernel is twenty times slower than those of the other guests.
OPTIONS = "kasan_multi_shot tsc=reliable no5lvl lockdep.lock_stat=0"
SUSPICION = re.compile(r"INFO: |turning off the locking correctness validator")


def assert_still_checking(guest):
    log = guest.run("dmesg; grep . /proc/lockdep_stats /proc/sys/kernel/tainted")
    assert not KERNEL_COMPLAINT.search(log) and not SUSPICION.search(log), guest.console
    assert "KernelAddressSanitizer initialized" in log
    assert re.search(r"debug_locks: +1\n", log) and "tainted:0\n" in log


def pytest_configure(config):
    config.pluginmanager.register(Progress(LINUX))


@pytest.fixture(scope="session")
def booted():
    """The guest has three CPUs, since the kernel traces a wait for a spinlock only if the lock
    already has a holder and another waiter."""
    with Guest(kernel.fetch(LINUX), cpus=3, memory_mb=3072, append=OPTIONS) as guest:
        yield guest


@pytest.fixture
def guest(booted):
    """The guest. A test fails if the kernel's log has a complaint after it, or lockdep is off."""
    yield booted
    assert_still_checking(booted)


@pytest.fixture(scope="session")
def judge(booted):
    """One recorder and one agent for the whole session, since they take a minute to start.

    The files of the tests that need them sort after test_safety.py, so that file runs without them.
    """
    parent = booted.cgroup("scored")
    booted.run(f"echo +cpu +memory > {parent}/cgroup.subtree_control")
    # A tracepoint runs its handlers in the order in which they were attached. The recorder starts
    # first, so that the time spent in the agent's probes does not delay the recorder's timestamps.
    with Recorder(booted) as recorder:
        with Trace(booted, "--cgroup", parent, "--interval", f"{WINDOW_MS}ms", *UNFOLDED) as agent:
            yield Judge(recorder, agent, parent)
