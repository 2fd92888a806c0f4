"""How `report` shows the reason for an unknown holder, the length of holds, and kernel threads."""
import re

import pytest

from lab import events
from schema import fields
from views.samples import BUSY_HOST, lines, report, report_rows

SECOND = 10**9
REASONS = fields.load()["$defs"]["contention"]["properties"]["unknown_reason"]["enum"]


def blamed(seconds=1, **changes):
    row = events.heaviest(BUSY_HOST.rows({"waiter.name": "web", "holder.name": "backup.service"}))
    row["wait"]["total_ns"] = seconds * SECOND
    return row | changes


def unblamed(reason, seconds=1):
    row = blamed(seconds, relation="unknown", unknown_reason=reason)
    del row["holder"]
    return row


def table(*some):
    text = lines(event | {"seq": seq} for seq, event in enumerate(some, 1))
    assert events.parse(text.decode())
    return report(stdin=text, COLUMNS="200")


def test_by_reason_keeps_every_nanosecond():
    rows = [blamed(20), *(unblamed(reason, size) for size, reason in enumerate(REASONS, 1))]
    assert events.time_by(report_rows("--by", "reason", stdin=lines(rows)), "reason") == {
        "(holder known)": 20 * SECOND,
        **{reason: size * SECOND for size, reason in enumerate(REASONS, 1)}}


def test_a_table_has_words_for_each_reason_and_records_are_as_they_were():
    rows = [unblamed(reason) for reason in REASONS]
    cells = re.findall(r"^web +inode.i_rwsem +(\(.*\))", table(*rows), re.MULTILINE)
    assert len(set(cells)) == len(REASONS) and "(unknown)" not in cells
    assert "(woken, waiting for a CPU)" in cells
    (record,) = report_rows(stdin=lines(rows))
    assert (record["holder"], record["wait"]["total_ns"]) == ("(unknown)", len(REASONS) * SECOND)


def test_the_next_in_line_is_named_and_not_blamed():
    row = unblamed("queue") | {"suspect": {"name": "cron\x1b[2J", "basis": "next"}}
    assert table(row).splitlines()[1] == (
        r"No culprit is proved. The suspect is cron\x1b[2J, which was next in line and had no CPU.")
    assert report_rows("--holder", "cron*", stdin=lines([row])) == []


def test_holds_add_up_and_keep_their_longest():
    rows = [blamed(hold={"count": count, "total_ns": SECOND, "max_ns": longest})
            for count, longest in ((1000, 2_000_000), (234, 7_000_000))]
    assert "holds it for up to 7.00 ms at a time" in table(*rows)
    assert re.search(r"HOLDS +LONGEST\n.* 1,234 +7.00 ms\n", table(*rows))
    assert report_rows(stdin=lines(rows))[0]["hold"] == {
        "count": 1234, "total_ns": 2 * SECOND, "max_ns": 7_000_000}


def test_a_reader_that_was_proved_as_it_let_go_leads():
    ended = BUSY_HOST.events({"stall.state": "ended", "waiter.name": "web",
                              "holder.name": "backup.service"})[0]
    ended["stall"]["duration_ns"] = 21 * SECOND
    ended["holder"]["evidence"] = "release"
    assert table(unblamed("readers", 20), blamed(1), ended).splitlines()[1] == (
        "backup.service holds it.")


@pytest.mark.parametrize("side, sentence", [
    ("waiter", "Nothing significant"), ("holder", "\nThe kernel holds it.")])
def test_a_kernel_thread_on_either_side(side, sentence):
    row = blamed(relation="kernel")
    row[side] |= {"name": "kernel", "role": "kernel"}
    assert sentence in table(row) and "(kernel)" in table(row)
