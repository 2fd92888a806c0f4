"""`report --format pprof`, read by Go's pprof."""
import re
import subprocess
from pathlib import Path

import pytest

from views.samples import BUSY_HOST, hostile_events, lines, report_rows, run_report

PPROF = next(Path("/usr/lib/go-1.19/pkg/tool").glob("*/pprof"), "pprof")


@pytest.fixture
def pprof(tmp_path):
    def read(some_events, *options):
        made = run_report("--format", "pprof", stdin=lines(some_events))
        assert made.returncode == 0, made.stderr
        (tmp_path / "profile").write_bytes(made.stdout)
        return subprocess.check_output([PPROF, "-unit=ns", "-symbolize=none", "-nodefraction=0",
                                        *options, tmp_path / "profile"], text=True)
    return read


def shown(top):
    return int(re.search(r"accounting for (\d+)", top)[1])


def test_the_totals_are_those_of_the_report(pprof):
    rows = [row["wait"] for row in report_rows(BUSY_HOST.path)]
    assert shown(pprof(BUSY_HOST.events(), "-top")) == sum(row["total_ns"] for row in rows)
    assert shown(pprof(BUSY_HOST.events(), "-top", "-sample_index=contentions")) == sum(
        row["count"] for row in rows)


@pytest.mark.parametrize("label", ["waiter", "holder", "lock"])
def test_a_label_narrows_it_as_in_the_report(pprof, label):
    for row in report_rows(BUSY_HOST.path, "--by", label)[:3]:
        focus = f"-tagfocus={label}=^{re.escape(row[label])}$"
        assert shown(pprof(BUSY_HOST.events(), "-top", focus)) == row["wait"]["total_ns"]


def test_a_stack_runs_from_the_lock_out_to_the_system_call(pprof):
    row = BUSY_HOST.rows({"relation": "neighbour"})[0]
    row["waiter"]["stack"] = ["inner+0x1", "middle+0x2", "outer+0x3"]
    assert re.search(r"inner\n +middle\n +outer\n", pprof([row], "-traces"))


def test_hostile_names_stay_labels(pprof):
    assert "__proto__" in pprof(hostile_events(), "-tags")
