"""Events recorded in a guest by record.py, and `lockblame report` to read them with."""
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable

from lab import events
from lab.events import Event
from lab.paths import LOCKBLAME

HOSTILE_NAMES = [
    "</script><img src=x onerror=\"document.title='owned'\">",
    "<!--<script>",
    "\x1b]0;owned\x07\x1b[2J",
    "=cmd|' /C calc'!A0",
    "a,b;c\"d\ne 1",
    "__proto__",
    "漢字🔒" * 40,
]


@dataclass(frozen=True)
class Sample:
    name: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name("recorded") / f"{self.name}.jsonl"

    def events(self, where: dict[str, Any] | None = None) -> list[Event]:
        """The events that match `where`. They are read afresh, so a test may change them."""
        return events.select(map(json.loads, self.path.read_text().splitlines()), where or {})

    def rows(self, where: dict[str, Any] | None = None) -> list[Event]:
        return self.events({"type": "contention", **(where or {})})


INCIDENT = Sample("incident")
BUSY_HOST = Sample("busy_host")
SHOP = Sample("shop")  # for the pictures in the manual


def lines(some: Iterable[Event]) -> bytes:
    return "".join(json.dumps(event) + "\n" for event in some).encode()


def hostile_events() -> list[Event]:
    """For each of HOSTILE_NAMES, a recorded row and a recorded stall, changed to have that name for
    their host, lock, workloads, processes and stack frames."""
    made = []
    for number, name in enumerate(HOSTILE_NAMES):
        row = events.heaviest(BUSY_HOST.rows({"relation": "neighbour"}))
        stall = BUSY_HOST.events({"stall.state": "ongoing", "relation": "neighbour"})[0]
        stall["stall"]["id"] = str(number)
        for event in row, stall:
            event["host"]["name"] = event["lock"]["name"] = event["lock"]["instance"] = name
            for party in event["waiter"], event["holder"]:
                party["name"] = party["process"]["name"] = party["caller"] = name
                party["stack"] = [name]
            event["holder"]["name"] += "!"
            made.append(event)
    return made


def run_report(*arguments: object, stdin: bytes = b"",
               **variables: str) -> "subprocess.CompletedProcess[bytes]":
    environment = {key: value for key, value in os.environ.items() if key != "COLUMNS"}
    return subprocess.run([LOCKBLAME, "report", *map(str, arguments)], input=stdin,
                          capture_output=True, timeout=120, env=environment | variables)


def report(*arguments: object, stdin: bytes = b"", **variables: str) -> str:
    done = run_report(*arguments, stdin=stdin, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def report_rows(*arguments: object, stdin: bytes = b"") -> list[Event]:
    text = report("--format", "json", *arguments, stdin=stdin)
    return [json.loads(line) for line in text.splitlines()]


def peak_mib(*arguments: object, stdin: bytes) -> float:
    done = subprocess.run(["/usr/bin/time", "-f", "%M", LOCKBLAME, "report", *map(str, arguments)],
                          input=stdin, capture_output=True, check=True, timeout=120)
    return int(done.stderr.split()[-1]) / 1024
