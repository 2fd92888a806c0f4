"""The HTML report: narrowing a whole night's events down to one incident and its advice."""
from collections import Counter

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from lab.guest import wait_for
from views.made_up import SECOND, Run, night
from views.page import duration
from views.samples import BUSY_HOST, HOSTILE_NAMES, hostile_events, report


def chips(page):
    return page.texts(".chip")


def test_it_opens_with_the_verdict_of_the_table(page):
    page.open(BUSY_HOST.events())
    table = report(BUSY_HOST.path)
    harm, blame, when, *advice = table.split("\n\n")[0].splitlines()
    assert page.texts("h1, header .findings p, header .advice p") == [harm, blame, *advice]
    assert when == "It began at 2026-12-25 15:20:39 UTC."
    assert page.texts("header .where") == ["node-7, 2026-12-25 15:20:39 to 15:20:43 UTC"]
    assert table.splitlines()[-1] in page.texts("footer p")
    assert not page.find("[src], [href]")
    page.click("header button", "Show these waits")
    assert chips(page) == ["Waiter: web", "Lock or cause: inode.i_rwsem"]


def test_dragging_across_a_spike_leads_to_its_root_cause(page):
    page.open(night())
    before = page.content()
    page.drag(0.27, 0.30)
    assert chips(page)[0].startswith("Period: 2026-01-09 22:3")
    assert page.figures()["Watched"].endswith(" s") and int(page.figures()["Stalls"]) < 30
    # Every panel changes except the headline, `before[0]`. That stays because the selected spike is
    # also the worst incident of the whole night.
    assert not set(before[1:]) & set(page.content()) - {""}
    assert "web was stuck for 60.0 s" in page.texts("h1")[0]
    assert page.chain()[-1] == ("root cause", "the FUSE server of s3fs")
    assert "SIGCONT" in page.texts("header .advice")[0]
    page.click("#stalls .opener")
    assert "root cause: the FUSE server of s3fs" in page.texts("#stall .lead")[0]
    assert page.texts("#stall h3") == ["Waiter: web", "Also stuck: db", "Root cause: s3fs"]


def test_a_view_survives_reloading_going_back_and_being_sent(page):
    page.open(night())
    views = [page.content()]
    for step in (lambda: page.drag(0.2, 0.35), lambda: page.click("#matrix tbody th button", "web"),
                 lambda: page.click("#stalls th button", "Began (UTC)"),
                 lambda: page.click("#stalls .opener"), lambda: page.click("#incidents .opener"),
                 lambda: page.click("#split button", "holder"),
                 lambda: page.click("#waiter-flames span", "inode.i_rwsem")):
        step()
        assert page.content() not in views
        views.append(page.content())
    page.browser.refresh()
    assert page.content() == views[-1]
    address = page.browser.current_url.partition("#")[2]
    for view in reversed(views[:-1]):
        page.browser.back()
        assert page.content() == view
    page.visit(address)
    assert page.content() == views[-1]


def test_a_mistyped_address_is_an_empty_view(page):
    page.open(night(), address="from=soon&to=2020-01-01&waiter=nobody&sort=x&waiterZoom=y&stall=z")
    assert page.texts("h1")[0].startswith("Nothing was watched: ")
    page.visit("waiter=nobody")
    assert page.texts("h1") == ["No incident was found."]
    page.click("#clear")
    assert page.figures()["Stalls"] != "0"


def test_every_stall_can_be_listed_sorted_and_opened_and_a_deadlock_is_first(page):
    run = Run()
    stalls = [run.stall(10 * n, str(n), f"web-{n:03}", "db", (n + 2) * SECOND) for n in range(250)]
    page.open([*stalls, run.stall(3000, "cycle", "api", "db", SECOND, deadlock=True)])
    listed = page.table("stalls")
    assert len(listed) == 251
    assert [row["Waiter"] for row in listed[:3]] == ["api", "web-249", "web-248"]
    assert listed[0]["Note"] == "deadlock" and "This is a deadlock" in page.texts("header")[0]
    page.click("#stalls th button", "Waiter")
    assert [row["Waiter"] for row in page.table("stalls")] == sorted(r["Waiter"] for r in listed)
    page.click("#stalls th button", "Waiter")
    page.click("#stalls tr:nth-child(200) .opener")
    assert page.texts("#stall .lead")[0].startswith("web-050 was stuck for 52.0 s")


def test_a_function_is_found_and_the_zoom_outlives_narrowing(page):
    page.open(night())
    page.find("#find")[0].send_keys("VFS_RENAME")
    assert set(page.texts("#waiter-flames .found span")) == {"vfs_rename"}
    page.click("#waiter-found button")
    zoomed = page.texts("#waiter-path button")
    assert zoomed[0] == "← Zoom out" and zoomed[-1] == "vfs_rename"
    before = page.frames("waiter")
    Select(page.find("#host")[0]).select_by_visible_text("node-7")
    assert page.texts("#waiter-path button") == zoomed
    assert page.frames("waiter").keys() == before.keys() and page.frames("waiter") != before
    page.click("#waiter-path button")
    assert "all" in page.frames("waiter") and chips(page) == ["Host: node-7"]


def test_hosts_are_named_and_can_be_chosen(page):
    page.open(night())
    hosts = {row["Host"]: row for row in page.table("hosts")}
    assert hosts.keys() == {"node-7", "node-8"}
    page.click("#hosts td button", "node-8")
    figures = page.figures()
    assert hosts["node-8"] == {"Host": "node-8", "Waiting": figures["All waiting"],
                               "Incidents": figures["Incidents"], "Stalls": figures["Stalls"],
                               "Watched": figures["Watched"]}
    assert {row["Host"] for row in page.table("stalls")} == {"node-8"}


def test_long_names_can_be_told_apart(page):
    names = [f"payments-production-eu-west/checkout-service-worker-7d9f8c6b5d-{tail}/application"
             for tail in ("x2x4q", "x2x7k", "b8m9z")]
    run = Run()
    page.open([run.row(10, name, names[number - 1], SECOND) for number, name in enumerate(names)])
    for place in "#legend .name", "#matrix tbody .name", "#matrix thead .name", "#workloads .name":
        assert sorted(page.texts(place)) == sorted(names)
    assert page.run("""return [...document.querySelectorAll('.name, .box')].every(
        each => each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight)""")
    labels = [text for text in page.texts("#waiter-flames span") if "application" in text]
    assert len({label[:8] for label in labels}) == 3


def test_a_cells_filter_is_named_and_each_step_can_be_undone(page):
    page.open(night())
    whole = page.content()
    page.click("#matrix td button")
    assert chips(page) == ["Waiter: web", "Holder: db"]
    page.click(".chip", "Holder: db")
    assert chips(page) == ["Waiter: web"]
    page.click("#undo")
    wait_for(lambda: len(chips(page)) == 2, "the step to be undone")
    page.click("#undo")
    wait_for(lambda: page.content() == whole, "the first view")
    assert page.find("#undo[aria-disabled=true]")


def test_a_gap_is_marked_as_not_watched(page):
    page.open(night())
    assert page.texts("#timeline rect.gap") == [
        "Not watched: 2026-01-09 22:50:03 to 23:18:27 UTC"]
    assert page.texts("#timeline text.gap") == ["not watched"]
    page.visit("from=2026-01-09T23:00Z&to=2026-01-09T23:05Z")
    page.find("#timeline")[0].send_keys(Keys.END)
    assert page.texts("#readout")[0].endswith(": not watched.")


def test_namesakes_keep_their_own_relations(page):
    run = Run()
    page.open([run.row(10, "web", "web", 5 * SECOND),
               run.row(10, "web", "web", 2 * SECOND, relation="neighbour")])
    assert [(row["Holder"], row["Relation"], row["Total"]) for row in page.table("rows")] == [
        ("(itself)", "self", "5.00 s"), ("web", "neighbour", "2.00 s")]
    assert page.figures()["Held by others"] == "2.00 s"
    assert "Kept other workloads waiting: web 2.00 s." in report(page.events)


def test_a_workload_keeps_its_colour(page):
    def note_colours():
        shown = dict(zip(page.texts("#legend .name"), page.texts("#legend .swatch", "style")))
        assert len(set(shown.values())) == len(shown) > 1
        assert all(colours.setdefault(name, colour) == colour for name, colour in shown.items())

    colours = {}
    page.open(night())
    note_colours()
    for step in (lambda: page.drag(0.8, 0.9),
                 lambda: page.click("#matrix tbody th button", "(others)"),
                 lambda: page.click("#split button", "holder")):
        step()
        note_colours()


def test_pressure_and_advice_are_on_the_page(page):
    run = Run()
    page.open([run.row(10, "web", "db", SECOND), run.row(20, "db", "web", 1000),
               run.pressure(10, "web", lock_ns=SECOND, cpu_ns=4 * SECOND)])
    assert page.table("pressure") == [{"Workload": "web", "Locks": "5%", "Other waits": "0%",
                                       "No CPU": "20%", "Throttled": "-", "I/O": "-",
                                       "Memory": "-"}]
    assert "web was stuck 10% of the time for 10.0 s" in page.texts("h1")[0]
    assert page.texts("header .advice p")[1].endswith("lockblame explain inode.i_rwsem")
    assert page.table("causes")[0]["To learn more"] == "lockblame explain inode.i_rwsem"


def test_hostile_names_stay_text(page):
    page.open(hostile_events())
    for name in HOSTILE_NAMES:
        shown = name.replace("\x1b", r"\x1b").replace("\x07", r"\x07").replace("\n", r"\x0a")
        page.click("#matrix tbody th button", shown)
        page.click("#stalls .opener")
        assert page.texts("#rows td")[:3] == [shown, shown, shown + "!"]
        assert shown in page.frames("waiter") and shown in page.texts("#legend .name")
        assert Counter(report(*page.options(), "--format", "json"))["\n"] == 1
        page.click("#clear")
    assert not page.find("img") and page.browser.title.startswith("lockblame: ")


def test_a_quiet_period_one_instant_and_stalls_alone_are_pages_too(page):
    page.open(BUSY_HOST.events({"type": "status"}))
    assert page.texts("h1") == ["Nothing significant: no workload was seen waiting in the kernel."]
    page.open([Run().status(0)])
    assert page.texts("h1")[0].startswith("Nothing was watched")
    page.open([Run().row(0.783, "web", "db", SECOND, window=0)])
    assert page.figures()["All waiting"] == duration(SECOND) and page.find("#timeline .layer")
    page.open(BUSY_HOST.events({"type": "stall"}))
    assert "was stuck" in page.texts("h1")[0] and page.find("#timeline .stall")
