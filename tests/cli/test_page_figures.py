"""Every figure in the HTML report equals what `lockblame report` prints with the same filters."""
import random
import re
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys

from lab.events import time_by, total_ns
from views.made_up import SECOND, Run, night, timestamp
from views.page import duration
from views.samples import BUSY_HOST, report, report_rows


def rows_of(page, *options):
    return report_rows(*page.options(), "--waits", "all", *options)


def check_figures(page, table):
    relations = time_by(rows_of(page, "--by", "relation"), "relation")
    foreign = sum(relations[each] for each in ("neighbour", "pod", "kernel"))
    watched = re.search(r"^Watched .* for ([\d.]+ \w+),", table, re.M)
    figures = page.figures()
    figures.pop("Not watched", None)
    assert figures == {
        "Incidents": str(len(rows_of(page, "--incidents"))),
        "All waiting": duration(relations.total()), "Held by others": duration(foreign),
        "Held by itself": duration(relations["self"]),
        "Holder unknown": duration(relations.total() - foreign - relations["self"]),
        "Stalls": str(len(rows_of(page, "--stalls"))), "Watched": watched[1] if watched else "0 ns"}


def check_rows(page, table):
    titles, *cells = [re.split(r"  +", line) for line in table.splitlines() if "  " in line] or [[]]
    places = [index for index, title in enumerate(titles)
              if title in ("WAITER", "LOCK", "HOLDER")]
    after_kind = [index - len(titles) for index, title in enumerate(titles)
                  if title in ("TOTAL", "SHARE", "COUNT", "MAX")]
    reported = [[row[index] for index in places + after_kind] for row in cells[:-1]]
    shown = [[row[title] for title in ("Waiter", "Lock or [cause]", "Holder", "Total", "Share",
                                       "Waits", "Longest")] for row in page.table("rows")]
    assert sorted(shown) == sorted(reported)
    assert {row["Lock or [cause]"]: row["Total"] for row in page.table("causes")} == {
        name: duration(ns) for name, ns in time_by(rows_of(page, "--by", "lock"), "lock").items()}


def check_incidents(page):
    table = report(*page.options(), "--incidents", COLUMNS="500").split("\n\n")[0].splitlines()
    reported = [re.split(r"  +", line) for line in table[1:] if table[0].startswith("BEGAN")]
    assert [[cell + " UTC" * (title == "Began (UTC)") for title, cell in (
        (title, row.get(title)) for title in ("Began (UTC)", "Lasted", "Stuck", "Waiter",
                                              "Lock or [cause]", "Culprit", "Note")) if cell]
            for row in page.table("incidents")] == [
        [cell for cell in row if not cell.startswith("node-")] for row in reported]


def check_stalls(page):
    shown = [(row["Began (UTC)"], row["Lasted"], row["Waiter"], row["Holder"],
              "not over" in row["Note"], row["Note"].partition("root cause: ")[2])
             for row in page.table("stalls")]
    assert sorted(shown) == sorted(
        (row["start"][:19].replace("T", " "), duration(row["duration_ns"]), row["waiter"],
         row.get("holder", "(unknown)"), row["state"] == "ongoing", row.get("root_cause", ""))
        for row in rows_of(page, "--stalls"))


def check_matrix(page):
    rows = rows_of(page)
    waiters, holders = page.texts("#matrix tbody th"), page.texts("#matrix thead .name")
    cells = {}
    for row in rows:
        pair = tuple(row[side] if row[side] in names else "(others)"
                     for side, names in (("waiter", waiters), ("holder", holders)))
        cells[pair] = cells.get(pair, 0) + row["wait"]["total_ns"]
    words = {"/": "the root cgroup"}
    assert set(page.texts("#matrix td button", "title")) == {
        f"{words.get(waiter, waiter)} waited {duration(ns)} for {words.get(holder, holder)}"
        for (waiter, holder), ns in cells.items()}


def check_workloads(page):
    rows = rows_of(page, "--by", "waiter,cause")
    assert {row["Workload"]: row["By cause"] for row in page.table("workloads")} == {
        waiter: "".join(f"{row['cause']} {duration(row['wait']['total_ns'])}"
                        for row in rows if row["waiter"] == waiter)
        for waiter in {row["waiter"] for row in rows}}


def check_flames(page):
    for side in "waiter", "holder":
        folded = report(*page.options(), "--waits", "all", "--format", "folded", "--by",
                        f"{side},lock", "--stacks", side)
        stacks = [line.replace(";", "\n").rpartition(" ") for line in folded.splitlines()]
        assert page.frames(side) or not stacks
        for path, time in page.frames(side).items():
            assert time == duration(sum(int(ns) for frames, _, ns in stacks
                                        if path == "all" or f"{frames}\n".startswith(path + "\n")))


def check(page):
    table = report(*page.options(), "--top", 0, COLUMNS="500")
    check_figures(page, table)
    check_rows(page, table)
    check_stalls(page)
    check_incidents(page)
    check_matrix(page)
    check_workloads(page)
    check_flames(page)


def test_with_filters_of_every_kind(page):
    page.open(night())
    check(page)
    dice = random.Random(1)
    for _ in range(12):
        start = dice.randrange(7000)
        filters = [{"from": timestamp(start), "to": timestamp(start + dice.randrange(2000))},
                   {"host": dice.choice(["node-7", "node-8"])},
                   {dice.choice(["waiter", "notWaiter"]): dice.choice(["web", "db", "a,b*"])},
                   {dice.choice(["holder", "notHolder"]): dice.choice(["db", "s3fs", "(unknown)"])},
                   {"on": dice.choice(["inode.i_rwsem", "[journal vda]"])}]
        page.visit("&".join(map(urlencode, dice.sample(filters, dice.randint(1, 3)))))
        check(page)


@pytest.mark.parametrize("options", [
    ["--since", timestamp(1995), "--until", timestamp(5003)], ["--waiter", "web,db"],
    ["--holder", "db"], ["--exclude-waiter=web", "--cgroup", "/system.slice"]])
def test_the_command_has_the_options_with_which_the_page_was_made(page, options):
    page.open(night(), options=options)
    assert report(*page.options()) == report(*options, page.events)
    assert page.texts("#given-options")[0].split()[-1].split("=")[0] == options[-2]
    assert page.is_in_view("#given")
    check(page)
    for step in lambda: page.click("#matrix td button"), lambda: page.drag(0.001, 0.4):
        step()
        check(page)


def test_a_holder_is_chosen_by_the_same_names_as_in_the_command(page):
    run = Run()
    unit = run.row(10, "api", "db.service", 3 * SECOND)
    unit["holder"]["unit"] = "db.service"
    page.open([run.row(10, "web", "db", 2 * SECOND), unit, run.row(10, "web", "etl", SECOND)])
    for address, total in ("holder=db", "5.00 s"), ("notHolder=db", "1.00 s"):
        page.visit(address)
        assert page.figures()["All waiting"] == total
        check(page)


def test_on_recorded_events(page):
    page.open(BUSY_HOST.events())
    check(page)
    page.drag(0.38, 0.46)
    check(page)


def test_the_cell_of_the_others_narrows_to_its_own_figure(page):
    page.open(night())
    figure = page.texts("#matrix td button")[-1]
    page.click("#matrix tbody tr:last-child td:last-child button")
    assert [chip.partition(":")[0] for chip in page.texts(".chip")] == [
        "Waiters other than", "Holders other than"]
    assert page.figures()["All waiting"] == figure
    check(page)


def test_a_search_has_the_time_of_the_stacks_that_hold_it(page):
    page.open(night(), address="find=vfs_rename")
    time = duration(total_ns(rows_of(page, "--stack-contains", "vfs_rename")))
    assert page.texts("#waiter-found")[0].startswith(f"In stacks with {time} of waiting")


@pytest.mark.parametrize("windows", [7, 1000, 1003])
def test_a_steady_load_has_one_rate_from_the_first_bar_to_the_last(page, windows):
    run = Run()
    page.open([run.row(10 * (n + 1), "web", "db", 5 * SECOND) for n in range(windows)])
    for keys in [Keys.HOME], [Keys.HOME, Keys.RIGHT], [Keys.END]:
        page.find("#timeline")[0].send_keys(*keys)
        readout = page.texts("#readout")[0]
        assert "(500 ms a second)" in readout
    page.press(Keys.ENTER)
    figures = page.figures()
    assert f"{figures['All waiting']} of waiting in {figures['Watched']}" in readout
    check(page)


def test_halves_are_rounded_alike(page):
    run = Run()
    page.open([run.row(10, f"web-{ns}", "db", ns)
               for ns in (1_125_000, 1_375_000, 10_250_000, 100_500_000, 101_500_000)])
    check(page)
