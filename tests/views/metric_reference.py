"""Writes the table of docs/reference/metrics.md from catalog.h. ./dev generate runs this."""
import re
from typing import NamedTuple

from lab.paths import ROOT

PAGE = ROOT / "docs" / "reference" / "metrics.md"
CATALOG = ROOT / "agent" / "metrics" / "catalog.h"
HEADING = """<!-- ./dev generate writes this table from agent/metrics/catalog.h. -->

| Metric | Type | Labels | Meaning |
|---|---|---|---|
"""


class Metric(NamedTuple):
    name: str
    type: str
    labels: str
    help: str


def metrics() -> list[Metric]:
    # Join adjacent C++ string literals, so that a text that spans lines becomes one string.
    source = re.sub(r'"\s+"', "", CATALOG.read_text())
    return [Metric(*re.findall(r'"(.*?)"', fields))
            for fields in re.findall(r"constexpr Metric k\w+\{([^}]*)\}", source)]


def _row(metric: Metric) -> str:
    labels = ", ".join(f"`{label}`" for label in metric.labels.split())
    return f"| `{metric.name}` | {metric.type} | {labels} | {metric.help} |\n"


def page() -> str:
    before, rest = PAGE.read_text().split(HEADING)
    return before + HEADING + "".join(map(_row, metrics())) + rest[rest.index("\n## "):]


if __name__ == "__main__":
    PAGE.write_text(page())
