import functools
import gzip
import json
import os
import subprocess

import pytest

from lab.events import total_ns
from lab.paths import LOCKBLAME
from views import saved_forms
from views.made_up import NAMES, SECOND, Run, night
from views.samples import (BUSY_HOST, INCIDENT, lines, peak_mib, report, report_rows, run_report)
from views.saved_forms import FORMS, joined


def clean():
    return INCIDENT.path.read_bytes()


@functools.cache
def over_a_mebibyte():
    return lines([*BUSY_HOST.events(), *night()[:2000]]).decode().splitlines()


def findings(saved):
    done = [run_report(*options.split(), stdin=saved) for options in ("--top 0", "--stalls")]
    return [(each.returncode, each.stdout.decode(), each.stderr) for each in done]


@functools.cache
def clean_findings():
    found = findings(joined(over_a_mebibyte()))
    assert [(status, errors) for status, _, errors in found] == [(0, b"")] * 2
    return found


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(form):
    assert findings(FORMS[form](over_a_mebibyte())) == clean_findings()


@pytest.mark.parametrize("pieces, other", [
    (saved_forms.cri, "2026-01-09T10:15:00Z stderr F lockblame: a remark"),
    (saved_forms.docker, '{"log": "lockblame: a remark\\n", "stream": "stderr"}')])
def test_a_split_line_outlives_the_other_stream_and_is_missed_aloud(pieces, other):
    log = pieces(clean().decode().splitlines())
    done = run_report(stdin=joined([*log[:3], other, *log[3:], *log[:3]]))
    assert done.stdout.decode() == report(INCIDENT.path)
    assert b"skipped 2 lines without a whole event, the first being line 4" in done.stderr


def test_a_line_cut_off_anywhere_costs_no_other_line():
    *others, last = clean().decode().splitlines()
    cut = [last[:length] for length in range(1, len(last))]
    for whole in others, []:
        mixed = [line for pair in zip(cut, whole * 99 or [last] * len(cut)) for line in pair]
        done = run_report("--format", "csv", stdin=joined(mixed + others))
        assert done.stdout.decode() == report("--format", "csv", INCIDENT.path)
        assert f"skipped {len(cut)} lines".encode() in done.stderr


def test_a_name_that_reads_as_an_event_stays_a_name():
    forged = json.dumps(Run().row(10, "web", "innocent", 99 * SECOND))
    true = json.dumps(Run().row(10, "web", "db", SECOND, lock=forged))
    saved = joined([true, json.dumps({"LOCKBLAME_LOCK": forged, "LOCKBLAME_JSON": true}),
                    f"node-7 lockblame[1]: web waited 1 s on {forged}, held by db", true[:-9]])
    assert [row["holder"] for row in report_rows(stdin=saved)] == ["db"]


def test_repeats_count_once_and_are_counted_aloud(tmp_path):
    events = BUSY_HOST.events()
    (tmp_path / "older").write_bytes(lines(events[:150]))
    table = report(tmp_path / "older", "-", stdin=lines(events[100:] + events[-20:]))
    assert table == report(BUSY_HOST.path)[:-1] + (
        " The input repeats 70 events; each is counted once.\n")


@pytest.mark.parametrize("types, first", [({"stall"}, 1), ({"contention", "stall"}, 1),
                                          ({"contention"}, 5000)])
def test_two_sinks_number_the_same_events_apart(types, first):
    events = BUSY_HOST.events()
    some = [event for event in events if event["type"] in types]
    other = [event | {"seq": seq} for seq, event in enumerate(some, first)]
    for both in events + other, sorted(other + events, key=lambda event: event["@timestamp"])[::-1]:
        for options in ["--stalls"], []:
            done = run_report(*options, "--format", "csv", stdin=lines(both))
            assert done.stdout.decode() == report(*options, "--format", "csv", BUSY_HOST.path)
            assert f"repeats {len(some)} events".encode() in done.stderr


def test_events_of_two_sinks_that_share_a_number_are_all_counted():
    rows = [row | {"seq": number // 2 + 1} for number, row in enumerate(BUSY_HOST.rows())]
    assert total_ns(report_rows(stdin=lines(rows))) == total_ns(rows)


def test_rows_that_only_look_alike_are_no_repeats():
    run = Run()
    twins = [run.row(10, "web", None, SECOND, relation="neighbour") for _ in range(3)]
    done = run_report("--format", "json", stdin=lines(twins * 2))
    assert json.loads(done.stdout)["wait"]["total_ns"] == 3 * SECOND
    assert b"repeats 3 events" in done.stderr


@pytest.mark.parametrize("part, field", [("wait", "count"), ("wait", "over_1ms"),
                                         ("hold", "count"), ("wait", "total_ns")])
def test_a_sum_that_would_wrap_is_refused(part, field):
    rows = [Run().row(at, "web", "db", SECOND, hold={}) for at in (10, 20, 30)]
    for row in rows:
        row[part][field] = 2**63 - 1
    done = run_report(stdin=lines(rows))
    assert done.returncode == 2 and b"the most that fits" in done.stderr


def test_foreign_and_cut_off_lines_are_counted_aloud():
    done = run_report(stdin=b'-- Boot 1 --\n{"level":"info"}\n' + clean() + clean()[:300])
    assert done.stdout.decode() == report(INCIDENT.path)
    assert done.stderr == (b"lockblame: standard input: skipped 3 lines without a whole event, "
                           b"the first being line 1\n")


def test_a_damaged_event_is_told_by_its_field():
    done = run_report(stdin=clean().replace(b'"seq":', b'"seq":"1","was":'))
    assert done.returncode == 2 and b"line 1, whose 'seq' does not follow the schema" in done.stderr


def test_entries_that_journalctl_shortened_get_the_fix():
    entry = {"LOCKBLAME_TYPE": "stall", "LOCKBLAME_JSON": None}
    assert b"give it --all" in run_report(stdin=clean() + lines([entry])).stderr


def test_an_empty_file_among_others_is_only_mentioned():
    done = run_report(INCIDENT.path, os.devnull)
    assert (done.returncode, done.stderr) == (0, b"lockblame: /dev/null: no events\n")


def test_losses_are_said_whatever_the_format():
    events = INCIDENT.events()
    events[-1]["lockblame"]["lost"]["waits"] = 1234
    del events[1]
    assert "lost 1,234 waits" in report(stdin=lines(events)).splitlines()[-1]
    assert b"lacks 1 event" in run_report("--format", "json", stdin=lines(events)).stderr


@pytest.mark.parametrize("arguments, stdin, complaint", [
    ("", lambda: b"", "no lockblame events in standard input"),
    ("", lambda: clean().decode().encode("utf-16"), "line 1: the text is UTF-16"),
    ("", lambda: gzip.compress(clean())[:30], "its gzip data is cut off"),
    ("", lambda: gzip.compress(b"a" * 10**8, 1), "line 1: longer than the limit of 1 MiB"),
    ("", lambda: b'[' + b'{"a":1},' * 10**6, "line 1: longer than the limit of 1 MiB"),
    ("", lambda: b'{"a": [\n' + b'"more",\n' * 10**6, "longer than the limit of 1 MiB"),
    ("", lambda: b'2026-01-09T10:15:00Z stdout P {"a":\n' * 10**6, "longer than the limit"),
    ("", lambda: b'{"a":\n' * 100, "line 33: JSON is nested more than 32 deep"),
    ("", lambda: clean().replace(b'"schema":1', b'"schema":2'), "line 1: the event has schema 2"),
    ("", lambda: b"\n" + b'{"a":' * 100_000, "line 2: JSON is nested more than 32 deep"),
    ("/dev/zero", bytes, "/dev/zero, line 1: longer than the limit of 1 MiB"),
    ("/no/such", bytes, "cannot read /no/such: No such file"),
    ("/", bytes, "cannot read /: Is a directory"),
    ("--by colour", clean, "--by: 'colour' is not one of waiter, holder"),
    ("--since 01/02/2026", clean, "--since: '01/02/2026' is not a time"),
    ("--since 1m --until 2m", clean, "--since is later than --until"),
    ("--cpu 1", clean, "--cpu needs a live trace"),
    ("- --duration 1s", clean, "not both"),
    ("--baseline x --format html", clean, "--baseline works with"),
])
def test_what_is_refused(arguments, stdin, complaint):
    done = run_report(*arguments.split(), stdin=stdin())
    assert (done.returncode, done.stdout) == (2, b"")
    assert complaint in done.stderr.decode().splitlines()[-1]


@pytest.mark.parametrize("content, complaint", [
    (lambda: gzip.compress(clean())[:-99], "its gzip data is cut off"),
    (lambda: gzip.compress(clean(), 0).replace(b"ci-runner", b"ci-ruiner"), "may be wrong too"),
    (lambda: FORMS["zstd"](over_a_mebibyte())[:-99], "Truncated zstd")])
def test_a_broken_file_fails_the_run_and_costs_no_other_file(tmp_path, content, complaint):
    (tmp_path / "broken").write_bytes(content())
    done = run_report(tmp_path / "broken", BUSY_HOST.path, "--format", "csv", "--top", "0")
    assert done.returncode == 2 and "backup.service" in done.stdout.decode()
    assert any("broken" in line and complaint in line for line in done.stderr.decode().splitlines())


def test_plain_text_after_gzip_is_read_too():
    both = gzip.compress(clean()) + BUSY_HOST.path.read_bytes()
    assert report(stdin=both) == report(INCIDENT.path, BUSY_HOST.path)


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([LOCKBLAME, "report", INCIDENT.path], stdout=full,
                              stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == 1 and b"No space left" in done.stderr


@pytest.mark.parametrize("form, save", [("table", joined), ("table", FORMS["one array"]),
                                        ("html", joined)], ids=["table", "array", "html"])
def test_memory_does_not_follow_the_number_of_events(form, save):
    def peak(rows):
        saved = lines(Run().busy(0, 10 * rows, 100, NAMES[:3])).decode().splitlines()
        return peak_mib("--format", form, stdin=save(saved))

    assert peak(900) - peak(300) < (2 if form == "table" else 8)


def test_a_slow_input_shows_progress(tmp_path):
    errors = tmp_path / "errors"
    with errors.open("w") as stderr, subprocess.Popen(
            [LOCKBLAME, "report"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
            stderr=stderr) as reader:
        while not errors.read_text():
            reader.stdin.write(clean() * 50)
    assert errors.read_text().startswith("lockblame: reading standard input: ")
