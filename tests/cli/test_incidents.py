"""What `report` concludes from runs whose right answer is known."""
import csv
import io

import pytest

from views.runs import SECOND, Run, container, saved, service, timestamp
from views.samples import hostile_events, lines, peak_mib, report, report_rows, run_report


def incidents(*runs, options=()):
    return report_rows("--incidents", *options, stdin=saved(*runs))


def verdict(*runs, options=()):
    return report_rows("--verdict", *options, stdin=saved(*runs))[0]


def gists(found):
    return [(each["host"], each["waiter"], each.get("culprit"), each["share"]) for each in found]


def behind_backup(host="oak"):
    return Run(60, host).held_up(0, 60, "web", 0.5, "backup")


def test_two_hosts_with_opposite_culprits_have_an_incident_each():
    found = incidents(Run(60, "oak").held_up(0, 60, "web", 0.5, "db"),
                      Run(60, "elm").held_up(0, 60, "db", 0.45, "web"))
    assert gists(found) == [("oak", "web", "db", 0.5), ("elm", "db", "web", 0.45)]


@pytest.mark.parametrize("at_the_worst, later, culprit", [(3, 0.1, "batch"), (0.1, 3, None)])
def test_a_holders_use_of_cpus_is_taken_from_the_worst_window(at_the_worst, later, culprit):
    run = Run(60)
    for second, lost_s, holder_cpus in ((10, 9, at_the_worst), (20, 6, later), (30, 6, later)):
        run.add(second, "blocking", interval_ns=10 * SECOND, cause={"kind": "cpu"},
                wait={"count": 0, "total_ns": lost_s * SECOND}, relation="neighbour",
                waiter=container("web"), holder=container("batch", evidence="ran"),
                cpu={"lost_ns": lost_s * SECOND, "waiter_cpus": 0.1, "holder_cpus": holder_cpus})
    (found,) = incidents(run)
    assert found.get("culprit") == culprit


def test_the_shares_of_replicas_are_not_added_up():
    runs = [Run(60, f"node{n}").held_up(0, 60, "web", 0.2, "backup") for n in range(5)]
    answer = verdict(*runs)
    assert (answer["share"], answer["incidents"]) == (0.2, 5)
    assert answer["message"].startswith("web was stuck 20% of the time")
    (total,) = incidents(*runs, options=("--by", "waiter,holder"))
    assert (total["incidents"], total["hosts"], total["held_up_ns"]) == (5, 5, 60 * SECOND)


def test_pressures_that_may_overlap_are_not_added_up():
    run = Run(60).waits(0, 60, "web", 0.4, "backup").waits(0, 60, "web", 0.4, cause="page")
    run.pressure(0, 60, "web", lock=0.4, blocking=0.4)
    assert gists(incidents(run)) == [("oak", "web", "backup", 0.4)]
    assert "80%" not in report(stdin=saved(run))


def test_a_quiet_host_does_not_dilute_an_incident():
    answer = verdict(behind_backup(), Run(600, "elm"))
    assert (answer["host"], answer["ms_per_s"]) == ("oak", 500)


def test_a_holder_at_its_memory_limit_is_not_cleared_of_it():
    holder = container("backup", evidence="owner", state="reclaim", cause={"kind": "memory-limit"})
    run = Run(60).held_up(0, 20, "web", 1, "backup")
    for age, state in (1, "ongoing"), (20, "ended"):
        run.stall(0, age, state, "web", holder, root_cause=container("backup", evidence="limit"))
    (found,) = incidents(run)
    assert (found["culprit"], found["advice"]) == ("backup", "memory-limit")
    assert "not the cause" not in report(stdin=saved(run))


@pytest.mark.parametrize("format", ["table", "csv", "json", "folded", "html"])
def test_every_format_has_waits_outside_locks_and_their_incident(format):
    text = saved(Run(60).waits(0, 60, "web", 0.9, "s3fs", cause="fuse"))
    for view in (), ("--incidents",):
        shown = report("--format", format, *view, stdin=text)
        assert "web" in shown and "s3fs" in shown, view


def test_a_night_has_each_of_its_incidents():
    run = Run(8 * 3600).held_up(3600, 3660, "web", 0.9, "backup")
    run.held_up(21600, 21660, "web", 0.8, "indexer")
    found = incidents(run)
    assert [(each["culprit"], each["began"], each["duration_ns"]) for each in found] == [
        ("backup", timestamp(3600), 60 * SECOND), ("indexer", timestamp(21600), 60 * SECOND)]
    answer = verdict(run)
    assert answer["culprit"] == "backup" and "The culprit is indexer." in answer["message"]
    assert [each["culprit"] for each in incidents(run, options=("--since", timestamp(21650)))] == [
        "indexer"]


def test_a_period_in_the_middle_of_a_stall_has_that_stall():
    run, holder = Run(120).held_up(0, 60, "web", 1, "backup"), container("backup", evidence="owner")
    run.stall(0, 1, "ongoing", "web", holder).stall(0, 60, "ended", "web", holder)
    period = ("--since", timestamp(20), "--until", timestamp(40))
    assert len(report_rows("--stalls", *period, stdin=saved(run))) == 1
    answer = verdict(run, options=period)
    assert (answer["culprit"], answer["watched_ns"]) == ("backup", 20 * SECOND)


def test_a_database_that_reads_its_own_disk_has_no_incident():
    run = Run(600).waits(0, 600, "db", 0.3, cause="disk").pressure(0, 600, "db", blocking=0.3)
    answer = verdict(run)
    assert (answer["significant"], answer["incidents"], incidents(run)) == (False, 0, [])
    assert "by db for the disk" in answer["message"] and "Never seen" in answer["message"]


@pytest.mark.parametrize("shares, what, culprit", [
    ({"throttled": 0.56, "cpu": 0.56}, "cpu-limit", "web"), ({"cpu": 0.77}, "cpu", None)])
def test_pressure_alone_makes_an_incident(shares, what, culprit):
    (found,) = incidents(Run(60).pressure(0, 60, "web", **shares))
    assert (found["what"], found.get("culprit"), found["share"]) == (what, culprit, shares["cpu"])


def test_a_period_in_which_no_agent_ran_is_not_called_healthy():
    answer = verdict(behind_backup(), options=("--since", timestamp(7200)))
    assert (answer["significant"], answer["watched_ns"]) == (None, 0)
    assert "Nothing significant" not in answer["message"]


def test_a_blind_spot_is_part_of_the_verdict():
    answer = verdict(Run(60, blind_spots=("holders of rwsems",)))
    assert (answer["significant"], answer["blind_spots"]) == (False, ["holders of rwsems"])
    assert "Blind spots: holders of rwsems." in answer["message"]


def test_a_service_that_did_not_wait_is_not_called_a_typo():
    done = run_report("--verdict", "--waiter", "sshd.service", stdin=saved(behind_backup()))
    assert done.returncode == 0 and b"No waits were seen" in done.stdout
    assert b"typo" not in done.stdout + done.stderr and b"mean" not in done.stdout + done.stderr


def test_eight_child_cgroups_that_wait_together_count_once():
    run = Run(60)
    for number in range(8):
        child = service(f"/system.slice/pool.service/worker{number}", "pool.service")
        run.held_up(0, 60, child, 0.1, "backup")
    assert gists(incidents(run)) == [("oak", "pool.service", "backup", 0.1)]


def test_a_users_own_unit_is_not_taken_for_the_hosts():
    path = "/user.slice/user-1000.slice/user@1000.service/app.slice/backup.service"
    run = Run(60).held_up(0, 60, "web", 0.5, service(path, "backup.service"))
    assert verdict(run)["culprit"] == "user@1000.service/backup.service"


@pytest.mark.parametrize("step", [7200, -7200])
def test_a_step_of_the_clock_leaves_the_verdict_as_it_is(step):
    stepped = lines(behind_backup().events(step_at=25, step_by=step))
    assert report_rows("--verdict", stdin=stepped) == [verdict(behind_backup())]


def test_a_stall_that_is_chosen_by_its_root_cause_is_whole():
    run = Run(60)
    stuck = container("backup", evidence="owner", stack=["fuse_simple_request"])
    run.stall(0, 1, "ongoing", "web", stuck, root_cause=container("s3fs", evidence="server"))
    run.stall(0, 30, "ended", "web", container("backup", evidence="owner", stack=["up_write"]))
    for choice in (), ("--holder", "s3fs"):
        shown = report("--stalls", *choice, stdin=saved(run))
        assert "30.0 s" in shown and "s3fs" in shown and "not over" not in shown
        [stall] = report_rows("--stalls", "--stacks", "holder", *choice, stdin=saved(run))
        assert stall["holder_stack"] == ["fuse_simple_request"]


def test_incident_and_status_events_are_enough():
    told = {"id": "00000000000000a1", "began": timestamp(5), "share": 0.75, "deadlock": False}
    run = Run(120)
    for second, state in (10, "ongoing"), (47, "ended"):
        run.add(second, "incident", waiter=container("web"), cause={"kind": "fuse"},
                incident=told | {"state": state, "duration_ns": min(second - 5, 40) * SECOND},
                culprit=container("s3fs"), advice="fuse", message="web was stuck behind s3fs.")
    assert gists(incidents(run)) == [("oak", "web", "s3fs", 0.75)]
    assert verdict(run)["duration_ns"] == 40 * SECOND


def test_hostile_names_stay_text_in_the_list():
    text = lines(hostile_events())
    assert report_rows("--incidents", stdin=text)
    assert "\x1b" not in report("--incidents", stdin=text) + report("--verdict", stdin=text)
    cells = sum(csv.reader(io.StringIO(report("--incidents", "--format", "csv", stdin=text))), [])
    assert not [cell for cell in cells if cell.startswith("=")]


def test_memory_does_not_grow_with_the_hours_that_are_read():
    def peak(minutes):
        runs = [Run(minutes * 60, f"node{number}").held_up(0, minutes * 60, "web", 0.5, "backup")
                for number in range(20)]
        return peak_mib("--incidents", stdin=saved(*runs))
    assert peak(600) < peak(60) + 8
