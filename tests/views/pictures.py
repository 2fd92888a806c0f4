"""Takes the pictures in docs/images again: PYTHONPATH=tests python3 -m views.pictures

After recording a new sample with views.record, wait two minutes before running this. `top` takes
younger events for the recent past of a live agent, and adds their age to the times that it shows.
"""
import html
import re
import tempfile
import time
from pathlib import Path
from typing import Any

from lab.paths import ROOT
from views.browser import open_browser, set_size
from views.samples import SHOP, report
from views.terminal import Agent, Terminal

IMAGES = ROOT / "docs" / "images"
COLUMNS, LINES = 117, 28
TERMINAL_PAGE = """<meta charset=utf-8><body style="margin:0;background:#14181f"><style>
pre{margin:0;padding:14px;width:max-content;font:14px/19px 'DejaVu Sans Mono';color:#d8dee9}
span{display:inline-block} .s1{font-weight:bold} .s2{opacity:.6}
.s7{background:#c3cad6;color:#14181f} .s31{color:#ff6b5e} .s32{color:#8fce78}
.s33{color:#e9c46a} .s36{color:#6cc7dd}</style><pre>"""


def as_html(screen: str) -> str:
    """Turns a screen captured from tmux into HTML, with CSS classes for its escape sequences."""
    page = TERMINAL_PAGE
    active: set[int] = set()
    for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", screen.rstrip("\n")):
        for code in map(int, filter(None, codes.split(";"))):
            colours = set(range(30, 40)) if 30 <= code < 40 else set()
            active = (active - colours) | {code} if code else set()
        classes = " ".join(f"s{code}" for code in active)
        page += "\n".join(f'<span class="{classes}">{html.escape(part)}</span>'
                          if part else ""
                          for part in text.split("\n"))
    return page


def top_during_an_incident(folder: Path) -> str:
    events = SHOP.events()
    last = events.index(SHOP.events({"type": "blocking", "waiter.name": "api"})[8])
    with Agent(folder / "events.sock") as agent, Terminal(folder, COLUMNS, LINES) as terminal:
        terminal.type(f"cd {folder}; lockblame top --socket events.sock")
        agent.send(events[:1])
        # The title bar shows how long `top` has watched, so wait about as long as these events
        # took.
        time.sleep(20)
        agent.send(events[1:last + 1])
        terminal.shows("orders.db")
        return terminal.screen(colours=True)


def photograph(browser: Any, page: Path, element: str, image: str) -> None:
    set_size(browser, 1360, 1180, scale=1.5)
    browser.get(page.as_uri())
    time.sleep(1)
    if element:
        browser.find_element("tag name", element).screenshot(str(IMAGES / image))
    else:
        browser.save_screenshot(str(IMAGES / image))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, open_browser() as chromium:
        file = Path(name) / "page.html"
        file.write_text(as_html(top_during_an_incident(file.parent)))
        photograph(chromium, file, "pre", "top.png")
        file.write_text(report("--format", "html", SHOP.path))
        photograph(chromium, file, "", "report.png")
