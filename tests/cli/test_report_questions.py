"""`report` answers an operator's further questions: when it happened, which workloads hold up the
others most, and whether a filter was mistyped."""
import csv
import io
import re

import pytest

from lab import events
from views.samples import BUSY_HOST, hostile_events, lines, report, report_rows, run_report

ENDED = BUSY_HOST.events({"stall.state": "ended"})


def test_every_stall_has_a_row_in_every_format():
    many = lines(stall | {"run_id": str(run)} for run in range(10) for stall in ENDED)
    durations = sorted(stall["stall"]["duration_ns"] for stall in ENDED * 10)
    assert len(durations) > 200

    def listed(form):
        return report("--stalls", "--format", form, stdin=many)

    rows = report_rows("--stalls", stdin=many)
    assert sorted(row["duration_ns"] for row in rows) == durations
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)
    assert sorted(int(row["duration_ns"])
                  for row in csv.DictReader(io.StringIO(listed("csv")))) == durations
    assert sorted(int(line.split()[-1]) for line in listed("folded").splitlines()) == durations
    for form in "table", "html":
        assert len(re.findall(r"^2026-12-25 \S+ UTC", listed(form), re.M)) == len(durations)


def test_names_in_the_list_of_stalls_stay_text():
    page = report("--stalls", "--format", "html", stdin=lines(hostile_events()))
    assert "<img" not in page and "&lt;img" in page and "\x1b" not in page


def test_stall_chooses_among_saved_stalls_and_other_tracing_options_say_that_they_do_not():
    long = [stall for stall in ENDED if stall["stall"]["duration_ns"] >= 10**9]
    rows = report_rows(BUSY_HOST.path, "--stalls", "--stall", "1s")
    assert 0 < len(rows) == len(long) < len(ENDED)
    assert report_rows(BUSY_HOST.path, "--stalls", "--stall", "0") == []
    assert "--interval applies to a live trace" in report(BUSY_HOST.path, "--interval", "5s")


def test_by_time_goes_in_order_and_keeps_the_total():
    rows = report_rows(BUSY_HOST.path, "--by", "time=5s")
    times = [row["time"] for row in rows]
    assert times == sorted(times) and len(times) > 2
    assert all(re.search(r":\d[05]\.000Z$", time) for time in times)
    assert events.total_ns(rows) == events.total_ns(BUSY_HOST.rows())
    assert b"at least 100ms" in run_report(BUSY_HOST.path, "--by", "time=0").stderr


def test_culprits_rank_by_the_waiting_that_they_make_outside_themselves():
    foreign = events.time_by(BUSY_HOST.rows({"relation": "neighbour"}), "holder.name")
    rows = report_rows(BUSY_HOST.path, "--by", "holder", "--relation", "neighbour,pod")
    assert events.total_ns(rows) == foreign.total()
    (first, _), (second, _) = foreign.most_common(2)
    ranking = f"Kept other workloads waiting: {first} .*?, {second} "
    assert re.search(ranking, report(BUSY_HOST.path))


@pytest.mark.parametrize("typed, nearest", [
    ("--container wbe", "--container web"), ("--unit bakcup.service", "--unit backup.service"),
    ("--lock inode.irwsem", "--lock inode.i_rwsem"), ("--holder ci-runer", "--holder ci-runner"),
    ("--container backup.service", "--unit backup.service")])
def test_a_mistyped_filter_says_so(typed, nearest):
    sentence = f"No waits were seen for {typed}. The events do have {nearest}."
    assert report(BUSY_HOST.path, *typed.split()).splitlines()[0] == sentence
    [verdict] = report_rows(BUSY_HOST.path, "--verdict", *typed.split())
    assert verdict["message"].startswith(sentence)


def test_one_slip_among_good_names_is_told_and_a_mere_holder_is_no_slip():
    assert "seen for --container dbb." in report(BUSY_HOST.path, "--container", "web,dbb")
    row = events.heaviest(BUSY_HOST.rows({"holder.name": "backup.service", "waiter.name": "web"}))
    assert "The events do have" not in report("--unit", "backup", stdin=lines([row]))
