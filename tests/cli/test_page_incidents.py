"""The HTML report shows the right incidents first, whichever filters the reader chooses."""
import re
from urllib.parse import urlencode

import pytest

from views.runs import SECOND, Run, container, timestamp
from views.samples import BUSY_HOST, INCIDENT, report, report_rows


def period(begin, end):
    return urlencode({"from": timestamp(begin), "to": timestamp(end)})


def chain_in(run, begin, holder, root_cause, waiter="web"):
    run.held_up(begin, begin + 20, waiter, 1, holder["name"])
    for age, state in (1, "ongoing"), (20, "ended"):
        run.stall(begin, age, state, waiter, holder, root_cause=root_cause)
    return run


def behind_a_fuse_server(run, begin=0, waiter="web", holder="db", server="s3fs"):
    return chain_in(run, begin, container(holder, evidence="owner", cause={"kind": "fuse"}),
                    container(server, evidence="server", state="stopped"), waiter)


def pod(deployment, host):
    return container(f"shop/{deployment}-{host}/app", k8s={
        "namespace": {"name": "shop"}, "owner": {"kind": "Deployment", "name": deployment}})


def test_the_waits_of_an_incident_have_the_same_culprit(page):
    page.open(INCIDENT.events())
    before = page.texts("h1, header .findings")
    assert before[1].startswith("ci-runner holds it.")
    page.click("header button", "Show these waits")
    assert page.texts(".chip") and page.texts("h1, header .findings") == before


def test_a_wait_for_the_kernel_is_said_to_be_that(page):
    page.open(INCIDENT.events())
    page.click("#matrix td button[title^='the root cgroup waited'][title$='for (kernel)']")
    assert page.texts("h1") == ["No incident was found."]
    assert re.match(r"the root cgroup was stuck .* held by the kernel",
                    page.texts("header .stall-message")[0])


def test_an_incident_behind_the_kernel_has_no_culprit(page):
    run = Run(60).waits(0, 60, "web", 0.5, {"name": "kernel", "role": "kernel"})
    page.open([each | {"relation": "kernel"} if "holder" in each else each
               for each in run.events()], address="holder=(kernel)")
    assert page.texts("header .findings")[0].startswith("The kernel holds it.")
    assert page.chain()[-1] == ("holder", "the kernel") and not page.find(".culprit, .blame")


@pytest.mark.parametrize("seconds", [(40, 42), (41, 43), (41, 41)])
def test_the_middle_of_a_stall_has_that_stall_and_its_culprit(page, seconds):
    page.open(BUSY_HOST.events(),
              address="from=2026-12-25T15:20:{}Z&to=2026-12-25T15:20:{}Z".format(*seconds))
    assert page.chain()[0] == ("stuck", "web")
    assert page.chain()[-1] == ("root cause", "backup.service")
    first = page.table("stalls")[0]
    assert (first["Waiter"], first["Holder"], first["Note"]) == ("web", "backup.service", "")


def test_a_file_is_named_only_for_its_own_time(page):
    page.open(BUSY_HOST.events())
    assert page.table("causes")[0]["Total"] == "37.2 s"
    assert page.texts("#causes tr:first-child .instances span") == [
        "/ 17.0 s", "file 16.2 s", "lockload.mnJcaN 1.91 s"]
    page.visit("waiter=api")
    assert not any(each.startswith("file ") for each in page.texts(".instances span"))
    assert 'the directory "/"' in page.texts("h1")[0]


@pytest.mark.parametrize("address", [
    "holder=backup.service", "from=2026-12-25T15:20:35Z&to=2026-12-25T15:20:41Z"])
def test_stalls_that_ended_say_so(page, address):
    page.open(BUSY_HOST.events(), address=address)
    assert {row["Note"] for row in page.table("stalls") + page.table("incidents")} == {""}
    page.click("#stalls .opener")
    assert page.texts("#stall .where") == ["node-7, ended 2026-12-25 15:20:43 UTC"]


def test_a_quiet_period_of_an_unbroken_run_was_watched_throughout(page):
    run = Run(600).held_up(0, 60, "web", 0.5, "backup").pressure(230, 240, "api", cpu=0.54)
    page.open(run.events(), address=period(190, 280))
    assert page.figures()["Watched"] == "90.0 s" and "Not watched" not in page.figures()
    assert page.table("pressure")[0]["No CPU"] == "6%"


def test_a_gap_with_no_agent_is_not_called_healthy(page):
    later = [each | {"@timestamp": timestamp(3600 + 60 * number), "run_id": "2"}
             for number, each in enumerate(Run(600).events())]
    page.open([*Run(600).events(), *later], address=period(1200, 1800))
    assert page.texts("h1")[0].startswith("Nothing was watched: the events show no agent running")
    page.visit(period(300, 1200))
    assert page.texts("h1") == ["No incident was found."]
    assert (page.figures()["Watched"], page.figures()["Not watched"]) == ("300 s", "600 s")


def test_no_narrowing_hides_a_blind_spot(page):
    page.open(Run(600, blind_spots=("holders of rwsems",)).events(), address=period(100, 200))
    assert "Blind spots: holders of rwsems." in page.texts("header p")


def test_the_page_of_one_container_names_it_and_so_does_its_command(page):
    page.open(BUSY_HOST.events(), options=["--container", "api"])
    assert page.texts("#given") == ["Only the events chosen by --container=api"]
    assert report(*page.options()) == report("--container", "api", BUSY_HOST.path)


def test_namesakes_on_two_hosts_make_no_chain(page):
    page.open([*Run(60, "oak").held_up(0, 60, "web", 0.5, "db").events(),
               *Run(60, "elm").held_up(0, 60, "db", 0.45, "backup").events()])
    assert [(row["Host"], row["Waiter"], row["Culprit"]) for row in page.table("incidents")] == [
        ("oak", "web", "db"), ("elm", "db", "backup")]
    assert page.texts("header .where")[0].startswith("oak, ")
    assert [name for _, name in page.chain()] == ["web", "inode.i_rwsem", "db"]


def test_two_hangs_hours_apart_make_two_chains(page):
    run = behind_a_fuse_server(Run(4 * 3600))
    page.open(behind_a_fuse_server(run, 3 * 3600, "s3fs", "etl", "vault").events())
    chains = set()
    for number in 1, 2:
        page.visit(f"incident={number}")
        chains.add(tuple(name for role, name in page.chain("#incident") if role != "waits on"))
    assert chains == {("web", "db", "the FUSE server of s3fs"),
                      ("s3fs", "etl", "the FUSE server of vault")}


@pytest.mark.parametrize("cause, evidence, root", [
    ("fuse", "server", "the FUSE server of s3fs"),
    ("memory-limit", "limit", "the memory limit of s3fs")])
def test_a_chain_names_the_fellow_victim_and_paints_only_the_culprit(page, cause, evidence, root):
    run = chain_in(Run(60), 0, container("db", evidence="owner", cause={"kind": cause}),
                   container("s3fs", evidence=evidence))
    for number in range(12):
        worker = container(f"kworker/{number}", role="kernel")
        run.waits(0, 60, worker, 1, cause="disk")
    page.open(run.events())
    assert page.chain() == [("stuck", "web"), ("waits on", "inode.i_rwsem"), ("also stuck", "db"),
                            ("root cause", root)]
    red = page.run("""const red = getComputedStyle(document.querySelector('.scope b')).color;
        return [...document.querySelectorAll('.box b, .name')].filter(
            each => getComputedStyle(each).color == red).map(each => each.textContent)""")
    assert set(red) == {root, "s3fs"} and not page.find("#matrix .blame")


def test_an_incident_opens_from_its_mark_on_the_timeline(page):
    page.open(BUSY_HOST.events())
    page.click("#timeline .incident text", "db: mm_struct.mmap_lock")
    assert page.chain("#incident")[-1] == ("root cause", "monitor.service")
    assert page.is_in_view("#incident .advice")
    page.click("#incident button", "Show this period")
    assert page.texts("h1") == page.texts("#incident .lead")


def test_a_fleet_opens_on_kinds_of_incident_and_leads_to_one_host(page):
    runs = [Run(60, f"node-{n}").held_up(0, 60, pod("web", n), 0.2 + n / 100, pod("backup", n))
            for n in range(5)]
    runs[1].waits(0, 60, pod("api", 1), 0.9, "s3fs", cause="fuse")
    page.open([each for run in runs for each in run.events()])
    assert page.top_of("#kinds") < page.top_of("h1") and page.is_in_view("#kinds")
    shown = [[row[title] for title in ("Waiting for", "Waiter's owner", "Culprit's owner", "Hosts")]
             for row in page.table("kinds")]
    assert shown == [["inode.i_rwsem", "shop/web", "shop/backup", "5"],
                     ["fuse", "shop/api", "s3fs", "1"]]
    assert [[row["owner"], row["holder_owner"], str(row["hosts"])] for row in report_rows(
        "--incidents", "--by", "owner,holder-owner", page.events)] == [row[1:] for row in shown]
    page.click("#kinds .opener")
    assert [row["Host"] for row in page.table("hosts-of-kind")] == [
        f"node-{n}" for n in (4, 3, 2, 1, 0)]
    page.click("#hosts-of-kind td button", "node-1")
    assert page.texts("h1")[0].startswith("shop/web-1/app was stuck 21%") and page.is_in_view("h1")
    assert page.figures()["Incidents"] == "1"


@pytest.mark.parametrize("cause", ["file-lock", "pipe", "program-lock", "cpu", "io-limit"])
def test_a_wait_outside_locks_is_in_every_panel(page, cause):
    run = Run(60).waits(0, 60, "web", 0.9, "etl", cause).waits(0, 60, "web", 0.01, "db")
    facts = {"cpu": {"lost_ns": 9 * SECOND, "waiter_cpus": 0.1, "holder_cpus": 0.9}}
    page.open([each | facts if each.get("cause") == {"kind": "cpu"} else each
               for each in run.events()], address="split=on")
    for panel in "#timeline", "#legend", "#incidents", "#rows", "#causes", "#waiter-flames", "#on":
        assert cause in page.texts(panel)[0], panel
    assert page.table("workloads")[0]["By cause"] == f"{cause} 54.0 s(lock) 600 ms"
    wide, narrow = (part.size["width"] for part in page.find("#workloads .bar i"))
    assert wide / narrow == pytest.approx(54 * SECOND / 600e6, rel=0.25)
