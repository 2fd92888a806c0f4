import pytest

from lab.scenes import Watcher


@pytest.fixture(scope="module")
def watcher(booted):
    """One agent for a file's tests, since each start takes seconds under emulation."""
    with Watcher(booted) as trace:
        yield trace
