"""How `report` shows waits for things other than kernel locks, such as a disk or a FUSE server."""
from lab import events
from schema import fields
from views.samples import BUSY_HOST, lines, report, report_rows

SECOND = 10**9
KINDS = fields.load()["$defs"]["cause"]["properties"]["kind"]["enum"]
JOURNAL = {"kind": "journal", "device": "vda", "filesystem": "ext4"}


def on_a_lock():
    return events.heaviest(BUSY_HOST.rows({"waiter.name": "web", "holder.name": "backup.service"}))


def blocked(cause, seconds=60, **more):
    row = on_a_lock() | {"type": "blocking", "relation": "unknown", "cause": cause}
    del row["lock"], row["holder"]
    row["wait"]["total_ns"] = seconds * SECOND
    return row | more


def numbered(*some):
    text = lines(event | {"seq": seq} for seq, event in enumerate(some, 1))
    assert events.parse(text.decode())
    return text


def verdict(*some):
    return report_rows("--verdict", stdin=numbered(*some))[0]


def test_formats_for_programs_have_every_wait_unless_asked():
    text, of_lock = numbered(on_a_lock(), blocked(JOURNAL)), on_a_lock()["wait"]["total_ns"]
    assert events.total_ns(report_rows(stdin=text)) == of_lock + 60 * SECOND
    assert report("--format", "csv", "--waits", "locks", stdin=text) == report(
        "--format", "csv", stdin=numbered(on_a_lock()))
    assert events.total_ns(report_rows("--waits", "other", stdin=text)) == 60 * SECOND
    assert events.total_ns(report_rows("--waits", "all", "--kind", "rwsem", stdin=text)) == of_lock
    assert events.time_by(report_rows("--by", "cause", stdin=text), "cause") == {
        "(lock)": of_lock, "journal": 60 * SECOND}


def test_each_kind_has_words_of_its_own():
    said = {verdict(blocked({"kind": kind}))["message"].split(". ")[0] for kind in KINDS}
    assert len(said) == len(KINDS)


def test_a_suspect_is_named_and_not_blamed():
    row = blocked(JOURNAL, suspect={"name": "etl", "basis": "writes", "share": 0.93})
    found = verdict(row)
    assert (found["what"], found["suspect"], found.get("culprit")) == ("journal", "etl", None)
    assert "[journal vda]" in report(stdin=numbered(row), COLUMNS="200")
    assert report_rows("--waits", "all", stdin=numbered(row))[0]["holder"] == "(unknown)"


def test_a_holder_that_is_stuck_too_does_not_lead():
    stall = BUSY_HOST.events({"stall.state": "ongoing", "holder.name": "backup.service"})[0]
    stall["holder"]["cause"] = {"kind": "fuse"}
    stall["root_cause"] = {"name": "s3fs", "evidence": "server", "state": "stopped"}
    stall["stall"]["duration_ns"] = 4 * SECOND
    found = verdict(on_a_lock(), stall)
    assert found["culprit"] == "s3fs" and "backup" not in found["message"]
    assert "The root cause is the FUSE server of s3fs, which is stopped." in found["message"]
    assert "root cause" in report("--holder", "s3fs", stdin=numbered(stall))
