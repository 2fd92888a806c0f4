import gzip
import json
import os
import subprocess

import pytest

from lab.paths import LOCKBLAME
from views.samples import INCIDENT, lines, report, run_report


def clean():
    return INCIDENT.path.read_bytes()


def in_journal(field, **others):
    return lines({"__CURSOR": "s=1", field: line, **others} for line in clean().decode().split("\n")
                 if line)


@pytest.mark.parametrize("saved", [
    lambda: b"\xef\xbb\xbf" + clean(),
    lambda: clean().replace(b"\n", b"\r\n"),
    lambda: b"\n" + clean().replace(b"\n", b"\n \n"),
    lambda: clean().rstrip(),
    lambda: lines({**event, "newer": {"a": [1]}} for event in INCIDENT.events()),
    lambda: lines(reversed(INCIDENT.events())),
    lambda: in_journal("LOCKBLAME_JSON", MESSAGE="a sentence"),
    lambda: in_journal("MESSAGE"),
], ids=["bom", "crlf", "blank lines", "no last newline", "newer fields", "reversed", "journalctl",
        "journalctl with message=json"])
def test_these_change_nothing(saved):
    done = run_report("--format", "csv", stdin=saved())
    assert done.stdout.decode() == report("--format", "csv", INCIDENT.path)
    assert b"skipped" not in done.stderr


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
    ("", lambda: gzip.compress(clean(), mtime=0), "not compressed"),
    ("", lambda: json.dumps(INCIDENT.events(), indent=1).encode(), "one JSON event a line"),
    ("", lambda: clean().replace(b'"schema":1', b'"schema":2'), "line 1: the event has schema 2"),
    ("", lambda: b"\n" + b'{"a":' * 100_000, "line 2: JSON is nested more than 32 deep"),
    ("/dev/zero", bytes, "/dev/zero, line 1: longer than the limit of 1 MiB"),
    ("/no/such", bytes, "cannot read /no/such: No such file"),
    ("/", bytes, "cannot read /: Is a directory"),
    ("--by owner", clean, "--by: 'owner' is not one of waiter, holder"),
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


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([LOCKBLAME, "report", INCIDENT.path], stdout=full,
                              stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_long_input_shows_progress_and_takes_no_more_memory(tmp_path):
    def peak_kb():
        status = open(f"/proc/{reader.pid}/status").read()
        return int(status.split("VmHWM:")[1].split()[0])

    errors = tmp_path / "errors"
    with errors.open("w") as stderr, subprocess.Popen(
            [LOCKBLAME, "report", "--format", "html"], stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL, stderr=stderr) as reader:
        reader.stdin.write(clean() * 50)
        early = peak_kb()
        for _ in range(100_000):
            reader.stdin.write(clean() * 50)
            if errors.read_text():
                break
        assert peak_kb() - early < 2000
    assert errors.read_text().startswith("lockblame: reading standard input: ")
