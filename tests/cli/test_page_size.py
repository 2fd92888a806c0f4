"""The HTML report of a very large input: its speed, and how it merges rows to limit its size."""
import statistics

from bench.report import write_fleet
from lab.events import total_ns
from views.made_up import SECOND, Run
from views.page import duration
from views.samples import lines, peak_mib

# This script clicks an element, and returns the ms from the click until the next frame is painted.
TIMED_CLICK = """
const [selector, done] = arguments, start = performance.now();
document.querySelector(selector).click();
requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
"""


def check_speed(page, record_property, selectors):
    opened = page.browser.execute_async_script(
        "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))")
    clicks = {selector: [] for selector in selectors}
    for _ in range(5):
        for selector, times in clicks.items():
            times.append(page.browser.execute_async_script(TIMED_CLICK, selector))
    slowest = max(map(statistics.median, clicks.values()))
    record_property("opened_ms, click_ms, bytes", (opened, slowest, page.file.stat().st_size))
    assert opened < 2000 and slowest < 200


def test_a_day_of_a_busy_host_opens_in_2_s_and_follows_a_click_in_200_ms(page, record_property):
    page.open(Run().busy(0, 86400, 20, [f"shop/web-{n}/app" for n in range(24)], stall_chance=0.5))
    check_speed(page, record_property, [
        "#matrix tbody th button", "#clear", "#split [aria-pressed=false]", "#incidents .opener",
        "#stalls .opener"])
    assert "the page has the 3,000 worst" in page.texts("#merged")[0]


def test_so_does_an_hour_of_500_hosts(page, record_property):
    write_fleet(page.events, minutes=60)
    page.open_saved()
    page.events.unlink()  # the file takes up a gigabyte
    assert page.table("kinds")[0]["Hosts"] == "500"
    check_speed(page, record_property, [
        "#kinds .opener", "#hosts td button", "#clear", "#split [aria-pressed=false]",
        "#incidents .opener", "#hosts th:last-child button"])


def test_many_rows_are_merged_aloud_and_keep_the_total(page, record_property):
    run = Run()
    rows = [run.row(10 * (n % 300), f"web-{n}", f"db-{n % 7}", SECOND + n) for n in range(30_000)]
    page.open(rows)
    merged = duration(total_ns(rows[:27_000]))
    assert f"The 27,000 lightest rows, with {merged} or 90%" in page.texts("#merged")[0]
    assert page.figures()["All waiting"] == duration(total_ns(rows))
    page.visit("waiter=web-29999")
    assert page.table("rows")[0]["Holder"] == "db-4"
    peak = peak_mib("--format", "html", stdin=lines(rows))
    record_property("peak_mib", peak)
    assert peak < 80 and page.file.stat().st_size < 2e6
