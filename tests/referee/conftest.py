"""The referee's guest. LINUX=6.12 builds it from another source than the newest."""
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
# The last three save time in a guest that is twenty times slower than the others.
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
    """A wait for a spinlock is traced only behind another waiter, which takes three CPUs."""
    with Guest(kernel.fetch(LINUX), cpus=3, memory_mb=3072, append=OPTIONS) as guest:
        yield guest


@pytest.fixture(scope="module", autouse=True)
def still_checking(booted):
    yield
    assert_still_checking(booted)


@pytest.fixture
def guest(booted):
    """After each test, the log is clean."""
    yield booted
    assert not KERNEL_COMPLAINT.search(booted.console), booted.console


@pytest.fixture(scope="session")
def judge(booted):
    """It lasts to the end, since a start takes a minute. The tests that need it sort last."""
    parent = booted.cgroup("scored")
    booted.run(f"echo +cpu +memory > {parent}/cgroup.subtree_control")
    # A tracepoint runs its handlers in the order of their attaching. The recorder's come first, so
    # that the agent's own time does not move the records.
    with Recorder(booted) as recorder:
        with Trace(booted, "--cgroup", parent, "--interval", f"{WINDOW_MS}ms", *UNFOLDED) as agent:
            yield Judge(recorder, agent, parent)
