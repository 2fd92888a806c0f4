"""Guests for every suite. Tests are grouped by kernel, so each kernel boots once."""
import zlib
from collections import defaultdict

import pytest

from lab import kernels
from lab.guest import KERNEL_COMPLAINT, Guest
from lab.scenes import Watcher

TWO_NUMA_NODES = [
    "-object", "memory-backend-ram,id=m0,size=1G", "-numa", "node,cpus=0-1,memdev=m0",
    "-object", "memory-backend-ram,id=m1,size=1G", "-numa", "node,cpus=2-3,memdev=m1",
]
# Otherwise an idle bystander would take the zones' locks, to move its pages.
NO_MIGRATION = "numa_balancing=disable"


def pytest_addoption(parser):
    parser.addoption("--arm64", action="store_true", help="use the kernels for arm64")
    parser.addoption("--spread", action="store_true",
                     help="run each test on only one of its kernels, always the same one")


def pytest_configure(config):
    config.addinivalue_line("markers", "kernels(*names): run on these kernels only")
    config.addinivalue_line("markers", "every_kernel: run on all of its kernels, despite --spread")


def kernel_of(item):
    """The name of the kernel that the test boots through `booted`, or else the empty string."""
    return item.callspec.params.get("booted", "") if hasattr(item, "callspec") else ""


def on_one_kernel_each(items):
    """A hash of the test's name picks its kernel, so adding a test does not move the others."""
    runs_of_test = defaultdict(list)
    for item in items:
        runs_of_test[item.nodeid.replace(f"linux{kernel_of(item)}", "")].append(item)
    chosen = {runs[zlib.crc32(name.encode()) % len(runs)] for name, runs in runs_of_test.items()}
    return [item for item in items if item in chosen or item.get_closest_marker("every_kernel")]


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        only = item.get_closest_marker("kernels")
        names = only.args if only else ("", *kernels.SUPPORTED)
        if not config.getoption("arm64"):
            return kernel_of(item) in names
        return kernel_of(item) in kernels.ARM64 and kernel_of(item).partition("-")[0] in names

    items[:] = sorted(filter(wanted, items), key=kernel_of)
    if config.getoption("spread"):
        items[:] = on_one_kernel_each(items)


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    for report in reports:
        for _, text in report.user_properties:
            terminalreporter.line(f"measured: {text}")


@pytest.fixture
def figure(record_property, guest):
    """Prints a measurement at the end of the run."""
    return lambda text: record_property("figure", f"Linux {guest.kernel.name}, {text}")


@pytest.fixture(scope="session", ids=lambda name: f"linux{name}",
                params=[*kernels.SUPPORTED, kernels.FAULTS_UNDER_KERNFS_RWSEM, *kernels.ARM64])
def booted(request):
    with Guest(kernels.fetch(request.param), qemu=TWO_NUMA_NODES, append=NO_MIGRATION) as guest:
        before = len(guest.console)
        yield guest
        # Fixtures that serve a whole file load and unload the probes between the tests.
        log = guest.console[before:]
        assert not KERNEL_COMPLAINT.search(log), log


@pytest.fixture
def guest(booted):
    """Of each supported kernel, or of those in @pytest.mark.kernels. Its log must stay clean."""
    before = len(booted.console)
    yield booted
    booted.assert_alive()
    log = booted.console[before:]
    assert not KERNEL_COMPLAINT.search(log), log


@pytest.fixture(scope="module")
def watcher(booted):
    """One agent for a file's tests, since each start takes seconds under emulation."""
    with Watcher(booted) as trace:
        yield trace
