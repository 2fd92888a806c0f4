"""These agents run as the chart's does, in a pid namespace of their own."""
import pytest

from lab.scenes import Watcher
from lab.stage import Stage


@pytest.fixture(scope="module")
def watcher(booted):
    with Watcher(booted, own_pids=True) as trace:
        yield trace


@pytest.fixture
def stage(guest, watcher, figure):
    with Stage(watcher, figure) as scene:
        yield scene
