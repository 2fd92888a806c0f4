"""Opens the HTML report in a browser, and lets a test read it and use its controls."""
import shlex
from pathlib import Path
from typing import Any, Iterable

from selenium.webdriver import ActionChains

from lab.events import Event
from views.browser import set_size
from views.samples import lines, report

CONTENT = ("#headline, #figures, #chips .chip, #legend, #incidents, #stalls, #matrix, #rows, "
           ".flames, .path")


def duration(ns: float) -> str:
    """Formats a duration as lockblame's tables do, such as "1.50 ms"."""
    if ns < 1000:
        return f"{round(ns)} ns"
    units = {"us": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "h": 3600e9}
    name = next((each for each, size in units.items() if ns / size < 999.5), "h")
    value = ns / units[name]
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f} {name}"


class Page:
    def __init__(self, browser: Any, folder: Path) -> None:
        self.browser = browser
        self.events = folder / "events.jsonl"
        self.file = folder / "report.html"

    def open(self, some: Iterable[Event], width: int = 1300, address: str = "",
             options: Iterable[str] = ()) -> None:
        self.events.write_bytes(lines(some))
        self.open_saved(width, address, options)

    def open_saved(self, width: int = 1300, address: str = "", options: Iterable[str] = ()) -> None:
        """Makes the report from the events already in the file `self.events`, and opens it."""
        self.file.write_text(report("--format", "html", *options, self.events))
        set_size(self.browser, width, 1000)
        self.visit(address)

    def visit(self, address: str) -> None:
        self.browser.get("about:blank")
        self.browser.get(f"{self.file.as_uri()}#{address}")

    def run(self, script: str, *arguments: object) -> Any:
        return self.browser.execute_script(script, *arguments)

    def find(self, selector: str) -> list[Any]:
        return list(self.browser.find_elements("css selector", selector))

    def texts(self, selector: str, attribute: str = "") -> list[str]:
        return list(self.run("""return [...document.querySelectorAll(arguments[0])].map(
            e => arguments[1] ? e.getAttribute(arguments[1]) : e.textContent)""",
                             selector, attribute))

    def click(self, selector: str, text: str | None = None) -> None:
        found = self.find(selector)[0 if text is None else self.texts(selector).index(text)]
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", found)
        found.click()

    def press(self, *keys: str) -> None:
        self.browser.switch_to.active_element.send_keys(*keys)

    def drag(self, start: float, end: float) -> None:
        """Drags the mouse across the timeline. `start` and `end` are fractions of its width."""
        plot, = self.find("#timeline .overlay")
        self.run("arguments[0].scrollIntoView({block: 'center'})", plot)
        width = plot.size["width"]
        chain: Any = ActionChains(self.browser, duration=0)  # type: ignore[no-untyped-call]
        chain.move_to_element_with_offset(plot, int((start - 0.5) * width), 0).click_and_hold()
        chain.move_by_offset(int((end - start) * width), 0).release().perform()

    def figures(self) -> dict[str, str]:
        return dict(zip(self.texts("#figures dt"), self.texts("#figures dd")))

    def table(self, name: str) -> list[dict[str, str]]:
        """Expands the table with this id in full, and returns each row's cells by column title."""
        return list(self.run("""
            const box = document.getElementById(arguments[0]);
            for (let more; more = box.querySelector(':scope > .more');) more.click();
            return [...box.querySelectorAll(':scope > table > tbody > :not(.details)')].map(row =>
              Object.fromEntries(
                [...row.cells].map(cell => [cell.dataset.title, cell.textContent])))""", name))

    def frames(self, side: str) -> dict[str, str]:
        """The time shown for each frame of the waiter's or holder's flame graph.

        A frame's key is the names from the graph's root down to that frame, joined by newlines.
        """
        selector = f"#{side}-flames button"
        times = (text.rpartition(": ")[2].partition(",")[0]
                 for text in self.texts(selector, "title"))
        return dict(zip(self.texts(selector, "data-key"), times))

    def chain(self, within: str = "header") -> list[tuple[str, str]]:
        """The role and the name in each box of the diagram that leads from waiter to root cause."""
        return list(zip(self.texts(f"{within} .box small"), self.texts(f"{within} .box b")))

    def top_of(self, selector: str) -> float:
        """How far below the top of the window this element begins."""
        return float(self.run("return arguments[0].getBoundingClientRect().top",
                              self.find(selector)[0]))

    def is_in_view(self, selector: str) -> bool:
        """Whether this element's middle is in the window, and not covered by another element."""
        return bool(self.run("""
            const {x, y, width, height} = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2))
            """, self.find(selector)[0]))

    def content(self) -> list[str]:
        return self.texts(CONTENT)

    def options(self) -> list[str]:
        """The arguments of the `lockblame report` command that the page shows for this view."""
        return shlex.split(self.texts("#command")[0])[2:]
