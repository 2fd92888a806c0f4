"""The agent of these fixtures has its own pid namespace, as it does in the Helm chart's pod."""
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
