"""Reading lockblame's events as data."""
import functools
import json
import re
from collections import Counter
from typing import Any, Iterable

import jsonschema

from lab.paths import ROOT

Event = dict[str, Any]
KERNEL_ADDRESS = re.compile(r"0xff[0-9a-f]{14}|\bffff[0-9a-f]{12}\b")


@functools.cache
def _validator() -> Any:
    schema = json.loads((ROOT / "docs" / "event.schema.json").read_text())
    return jsonschema.validators.validator_for(schema)(schema)


@functools.cache
def _checked(line: str) -> Event:
    event: Event = json.loads(line)
    _validator().validate(event)
    return event


def parse(text: str) -> list[Event]:
    """Parses each complete line of `text` as an event, and checks it against the schema."""
    return [_checked(line) for line in text.split("\n")[:-1]]


def field(event: Event, path: str) -> Any:
    """The value at a dotted path, or None."""
    value: Any = event
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def select(events: Iterable[Event], where: dict[str, Any]) -> list[Event]:
    return [event for event in events
            if all(field(event, path) == value for path, value in where.items())]


def total_ns(rows: Iterable[Event]) -> int:
    return sum(row["wait"]["total_ns"] for row in rows)


def count(rows: Iterable[Event]) -> int:
    return sum(row["wait"]["count"] for row in rows)


def time_by(rows: Iterable[Event], path: str) -> Counter[Any]:
    """Groups rows by their value at the dotted `path`, and sums each group's wait time in ns."""
    times: Counter[Any] = Counter()
    for row in rows:
        times[field(row, path)] += row["wait"]["total_ns"]
    return times


def heaviest(rows: Iterable[Event]) -> Event:
    return max(rows, key=lambda row: int(row["wait"]["total_ns"]))
