"""These agents run as the chart's does, in a pid namespace of their own."""
import pytest

from lab.scenes import Watcher


@pytest.fixture(scope="module")
def watcher(booted):
    with Watcher(booted, own_pids=True) as trace:
        yield trace
