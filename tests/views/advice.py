"""Writes the table of docs/reference/locks.md from advice.toml. ./dev generate runs this."""
import tomllib
from typing import Any

from lab.paths import ROOT

PAGE = ROOT / "docs" / "reference" / "locks.md"
START = "<!-- The rest is written from advice.toml by ./dev generate. -->\n"
TOPICS: list[dict[str, Any]] = tomllib.loads(
    (ROOT / "output/analysis/advice/advice.toml").read_text())["topic"]


def _row(topic: dict[str, Any]) -> str:
    names = ", ".join(f"`{name}`" for name in topic["names"])
    usual = topic["case"][-1]
    cells = (names, topic["is"], usual["when"], f"{usual['do']} [Source]({usual['source']})")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def page() -> str:
    before = PAGE.read_text().partition(START)[0]
    rows = "".join(_row(topic) for topic in TOPICS if topic["type"] == "lock")
    titles = "| `lock.name` | What it is | Usual cause | What to do |\n|---|---|---|---|\n"
    return f"{before}{START}\n{titles}{rows}"


if __name__ == "__main__":
    PAGE.write_text(page())
