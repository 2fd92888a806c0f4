import csv
import io
import json
import re
from collections import Counter

import pytest

from lab import events
from lab.events import time_by, total_ns
from views.samples import (BUSY_HOST, HOSTILE_NAMES, INCIDENT, hostile_events, lines, report,
                           report_rows, run_report)
from views.terminal import Terminal

KEYS = ["waiter", "holder", "lock", "kind", "instance", "address", "caller", "syscall", "thread",
        "cgroup", "holder-caller", "holder-thread", "relation", "host", "reason", "time", "owner",
        "holder-owner"]


def table_total(table):
    number, unit = re.search(r"^Total +([\d.]+) (\w+)", table, re.M).groups()
    return float(number) * {"ms": 1e6, "s": 1e9}[unit]


@pytest.mark.parametrize("sample", [INCIDENT, BUSY_HOST], ids=lambda sample: sample.name)
def test_every_format_adds_up_to_the_events(sample):
    assert events.parse(sample.path.read_text())
    total = total_ns(sample.rows())

    def written(form, *options):
        return report(sample.path, "--format", form, *options)

    assert total_ns(report_rows(sample.path)) == total
    assert events.count(report_rows(sample.path)) == events.count(sample.rows())
    assert sum(int(row["total_ns"]) for row in csv.DictReader(io.StringIO(written("csv")))) == total
    for side in "waiter", "holder":
        folded = written("folded", "--stacks", side).splitlines()
        assert sum(int(line.rpartition(" ")[2]) for line in folded) == total
    page = json.loads(re.search(r'application/json">(.*?)</script>', written("html"))[1])
    assert sum(page["cells"][2::5]) == total
    assert table_total(written("table", "--top", 1)) == pytest.approx(total, rel=0.005)


def test_the_first_line_names_victim_lock_and_culprit():
    first, second = report(INCIDENT.path).splitlines()[:2]
    assert re.fullmatch(r"web was stuck .* on the cgroup tree \(cgroup_mutex\)\.", first)
    assert second.startswith("ci-runner holds it")


def test_a_table_ends_with_its_coverage():
    named = total_ns(row for row in BUSY_HOST.rows() if "holder" in row)
    share = min(round(100 * named / total_ns(BUSY_HOST.rows())), 99)
    last = report(BUSY_HOST.path).splitlines()[-1]
    assert last.startswith("Coverage: ") and f" {share}% a named holder" in last


def test_every_key_keeps_the_total():
    for key in KEYS:
        assert total_ns(report_rows(BUSY_HOST.path, "--by", key)) == total_ns(BUSY_HOST.rows()), key


@pytest.mark.parametrize("key, path", [
    ("lock", "lock.name"), ("instance", "lock.instance"), ("caller", "waiter.caller"),
    ("syscall", "waiter.syscall"), ("cgroup", "waiter.cgroup.path"), ("relation", "relation"),
    ("holder-caller", "holder.caller")])
def test_a_key_sums_its_field(key, path):
    reported = time_by(report_rows(BUSY_HOST.path, "--by", key), key.replace("-", "_"))
    expected = {value: ns for value, ns in time_by(BUSY_HOST.rows(), path).items() if value}
    assert expected and expected.items() <= reported.items()


def test_a_sampled_key_is_called_so():
    assert "only sampled" in report(BUSY_HOST.path, "--by", "thread")
    assert b"only sampled" in run_report(BUSY_HOST.path, "--by", "caller", "--format", "csv").stderr
    assert "sampled" not in report(BUSY_HOST.path)


def test_sort_top_and_stack_depth():
    rows = report_rows(BUSY_HOST.path, "--sort", "count", "--top", 3, "--stacks", "waiter,holder",
                       "--max-stack", 2, "--kind", "rwsem,mutex")
    every = report_rows(BUSY_HOST.path, "--kind", "rwsem,mutex")
    assert ([row["wait"]["count"] for row in rows]
            == sorted((row["wait"]["count"] for row in every), reverse=True)[:3])
    assert {len(row["waiter_stack"]) for row in rows} == {2}
    frame = events.heaviest(BUSY_HOST.rows())["holder"]["stack"][0]
    assert frame in report(BUSY_HOST.path, "--stacks", "holder", "--top", 1)


@pytest.mark.parametrize("options, where", [
    ("--container web", {"waiter.name": "web"}),
    ("--container w*,nothing --kind rwsem:W",
     {"waiter.name": "web", "lock.kind": "rwsem", "lock.mode": "write"}),
    ("--container web,db --exclude-container web", {"waiter.name": "db"}),
    ("--lock *.mmap_lock", {"lock.name": "mm_struct.mmap_lock"}),
    ("--holder backup --container web", {"holder.name": "backup.service", "waiter.name": "web"}),
    ("--stack-contains shmem_file_write_* --holder backup.service",
     {"waiter.caller": "shmem_file_write_iter", "holder.name": "backup.service"})])
def test_filters(options, where):
    expected = total_ns(BUSY_HOST.rows(where))
    assert total_ns(report_rows(BUSY_HOST.path, *options.split())) == expected > 0


@pytest.mark.parametrize("option, path", [
    ("--cgroup", "waiter.cgroup.path"), ("--cgroup-id", "waiter.cgroup.id"),
    ("--pid", "waiter.process.pid"), ("--tid", "waiter.process.thread.id")])
def test_filters_by_cgroup_and_task(option, path):
    value = events.field(events.heaviest(BUSY_HOST.rows()), path)
    assert (total_ns(report_rows(BUSY_HOST.path, option, value))
            == total_ns(BUSY_HOST.rows({path: value})))


def test_a_filter_that_matches_nothing_is_not_a_quiet_host():
    shown = report(BUSY_HOST.path, "--kind", "rwlock")
    assert shown.startswith("No waits were seen that match the filters.")


def test_since_and_until():
    since, until = sorted({row["@timestamp"] for row in BUSY_HOST.rows()})[2:9:6]
    inside = [row for row in BUSY_HOST.rows() if since <= row["@timestamp"] <= until]
    rows = report_rows(BUSY_HOST.path, "--since", since, "--until", until)
    assert total_ns(rows) == total_ns(inside)


def test_hosts_add_up_or_stand_apart():
    other = INCIDENT.events()
    for event in other:
        event["host"]["name"] = "node-8"
    total = total_ns(INCIDENT.rows())
    rows = report_rows(INCIDENT.path, "-", "--by", "host", stdin=lines(other))
    assert time_by(rows, "host") == Counter({"node-7": total, "node-8": total})
    assert "Watched 2 hosts" in report(INCIDENT.path, "-", stdin=lines(other))


def test_a_baseline_gives_rates():
    halved = INCIDENT.events()
    for row in events.select(halved, {"type": "contention"}):
        row["wait"]["total_ns"] //= 2
    table = report("--baseline", INCIDENT.path, stdin=lines(halved))
    assert table.startswith("Waiting fell from ") and re.search(r"^Total .* x0\.50$", table, re.M)
    row = report_rows("--baseline", INCIDENT.path, stdin=lines(halved))[0]
    assert row["ns_per_s"] == pytest.approx(row["baseline"]["ns_per_s"] / 2, rel=1e-6)
    text = report("--baseline", INCIDENT.path, "--format", "csv", stdin=lines(halved))
    assert next(csv.DictReader(io.StringIO(text)))["ns_per_s"] == str(row["ns_per_s"])


def test_hostile_names_stay_text():
    def written(form):
        return report("--format", form, "--stacks", "waiter", stdin=lines(hostile_events()))

    for form in "table", "csv", "json", "folded":
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", written(form)), form
    records = list(csv.reader(io.StringIO(written("csv"))))
    assert Counter(map(len, records)) == {9: len(HOSTILE_NAMES) + 1}
    assert not [cell for record in records for cell in record if cell.startswith(tuple("=+-@"))]
    assert [line.count(";") for line in written("folded").splitlines()] == [3] * len(HOSTILE_NAMES)


@pytest.mark.parametrize("width", [30, 60, 80, 200])
def test_a_table_fits_and_keeps_what_it_is_sorted_by(width):
    table = report(BUSY_HOST.path, "--sort", "min", COLUMNS=str(width))
    assert max(map(len, table.splitlines())) <= width
    assert "  MIN\n" in table and "\x1b" not in table


def test_a_terminal_gets_its_width_and_colour_unless_refused(tmp_path):
    with Terminal(tmp_path, 64, 60) as terminal:
        for setting, coloured in ("", True), ("NO_COLOR=1", False):
            terminal.type(f"clear; {setting} lockblame report {INCIDENT.path}; echo $?/{coloured}")
            screen = terminal.shows(f"0/{coloured}")
            assert re.search(r"^WAITER +LOCK +HOLDER .*TOTAL", screen, re.M)
            assert ("\x1b[" in terminal.screen(colours=True)) == coloured
