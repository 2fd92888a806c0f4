"""Lets an interrupted run of `./dev test referee` go on from where it stopped."""
import hashlib
import json
from typing import Any

import pytest

from lab.paths import BUILD, LOCKBLAME, ROOT


class Progress:
    """A pytest plugin that leaves out the tests that passed in an earlier, unfinished run.

    That run counts only if the lockblame binary and the tests' sources have not changed since.
    """

    def __init__(self, linux: str):
        sources = sorted(file for folder in ("referee", "lab", "workloads")
                         for file in (ROOT / "tests" / folder).rglob("*")
                         if file.is_file() and file.suffix != ".pyc")
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in [LOCKBLAME, *sources]))
        self._file = BUILD / f"referee-{linux}-{digest.hexdigest()[:16]}.jsonl"
        lines = self._file.read_text().splitlines() if self._file.exists() else []
        self._earlier = dict(map(json.loads, lines))  # for each passed test, what it measured
        self._passed: set[str] = set()
        self._left_out: list[str] = []

    @pytest.hookimpl(trylast=True)  # type: ignore[misc]
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        done = [item for item in items if item.nodeid in self._earlier]
        config.hook.pytest_deselected(items=done)
        self._left_out = [item.nodeid for item in done]
        items[:] = [item for item in items if item not in done]

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Records a test as passed only after its teardown, which checks the kernel's log."""
        if report.when == "call" and report.passed:
            self._passed.add(report.nodeid)
        elif report.when == "teardown" and report.passed and report.nodeid in self._passed:
            with self._file.open("a") as file:
                print(json.dumps([report.nodeid, [text for _, text in report.user_properties]]),
                      file=file)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        """After a failure the next run starts afresh, so that it cannot pass by retrying."""
        if exitstatus != pytest.ExitCode.INTERRUPTED:
            self._file.unlink(missing_ok=True)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._left_out:
            terminalreporter.line(f"{len(self._left_out)} tests passed in an earlier run that did "
                                  "not finish, and were not run again.")
        for test in self._left_out:
            for text in self._earlier[test]:
                terminalreporter.line(f"measured earlier: {text}")
