"""The HTML report's controls do what a reader expects, and do not lose the scroll position."""
import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from lab.guest import wait_for
from views.made_up import SECOND, Run, night
from views.samples import BUSY_HOST, report

PODS = [f"shop/checkout-service-7d9f8c6b5d-{pod}/{container}"
        for pod in ("x2x4q", "b8m9z") for container in ("app", "istio-proxy")]


def type_into(page, field, text):
    page.find(field)[0].clear()
    page.find(field)[0].send_keys(text)


def pods():
    run = Run()
    return [run.row(10, name, PODS[number - 1], 2 * SECOND) for number, name in enumerate(PODS)]


def test_an_opened_stall_comes_into_view_with_its_end_and_its_period(page):
    page.open(BUSY_HOST.events())
    opener = page.find("#stalls .opener")[0]
    page.run("arguments[0].scrollIntoView({block: 'end'}); arguments[0].focus()", opener)
    page.press(Keys.ENTER)
    assert page.is_in_view("#stall .where") and page.is_in_view("#stall .parties")
    for _ in range(4):
        page.press(Keys.TAB)
    page.press(Keys.ENTER)
    assert page.texts(".chip") == ["Period: 2026-12-25 15:20:39 to 15:20:44 UTC"]
    assert page.is_in_view("#stall .where")


def test_the_frames_of_replicas_differ_and_show_their_time(page):
    page.open(pods())
    frames = "#waiter-flames [data-depth='1']"
    assert sorted(page.texts(f"{frames} span")) == sorted("…" + name[33:] for name in PODS)
    assert page.texts(f"{frames} div") == ["2.00 s, 25%"] * 4
    assert all(each.get_property("scrollWidth") <= each.get_property("clientWidth")
               for each in page.find(frames))
    page.find("#waiter-flames button")[0].send_keys(Keys.DOWN, Keys.DOWN)
    assert page.texts("#waiter-readout") == ["inode.i_rwsem: 2.00 s, 25%"]


@pytest.mark.parametrize("typed, name", [
    ("smaps ", "smaps"), ("ksys_write+0x6f/0xf0", "ksys_write"),
    ("mmap_lock", "mm_struct.mmap_lock")])
def test_a_search_takes_what_a_reader_pastes(page, typed, name):
    page.open(BUSY_HOST.events())
    type_into(page, "#find", typed)
    assert any(name in each for each in page.texts(".flames .found span"))
    assert any(each.startswith("In stacks with") for each in page.texts("p.found"))


def test_a_search_keeps_within_the_zoom(page):
    page.open(BUSY_HOST.events(), address="find=inode.i_rwsem&waiterZoom=api")
    time = page.frames("waiter")["api\ninode.i_rwsem"]
    assert page.texts("#waiter-found")[0].startswith(f"In stacks with {time} of waiting")
    page.click("#waiter-found button")
    assert page.texts("#waiter-path .name") == ["api", "inode.i_rwsem"]


def test_a_double_click_on_undo_stays_in_the_report(page):
    page.open(BUSY_HOST.events())
    page.click("#matrix td button")
    for twice in (lambda undo: ActionChains(page.browser).double_click(undo).perform(),
                  lambda undo: page.run("arguments[0].click(); arguments[0].click()", undo)):
        twice(page.find("#undo")[0])
        wait_for(lambda: not page.texts(".chip"), "the step to be undone")
        page.click("#matrix td button")
        assert page.browser.current_url.startswith(page.file.as_uri())


def test_removing_a_chip_or_undoing_that_keeps_the_flame_graphs_in_place(page):
    page.open(night(), address="waiter=db&on=[fuse]")
    page.run("scrollTo(0, document.body.scrollHeight)")
    top = page.top_of("#find")
    page.find(".chip")[1].click()
    assert len(page.texts(".chip")) == 1 and page.top_of("#find") == pytest.approx(top, abs=2)
    page.find("#undo")[0].click()
    wait_for(lambda: len(page.texts(".chip")) == 2, "the step to be undone")
    assert page.top_of("#find") == pytest.approx(top, abs=2)


def test_arrows_through_a_list_are_one_step_to_undo(page):
    page.open(night())
    page.find("#waiter")[0].send_keys(Keys.DOWN, Keys.DOWN, Keys.DOWN)
    assert page.texts(".chip") == ["Waiter: backup.service"]
    page.click("#undo")
    wait_for(lambda: not page.texts(".chip"), "the step to be undone")


@pytest.mark.parametrize("options", [[], ["--since", "2026-12-25T15:20:50Z"]])
def test_a_period_of_no_length_gives_a_command_that_works(page, options):
    page.open(BUSY_HOST.events(), options=options)
    for field in "#from", "#to":
        type_into(page, field, "2026-12-25 15:20:41")
    page.click("#period button")
    assert page.texts(".chip")[0].startswith("Period: ")
    assert page.texts("h1")[0] in report(*page.options(), COLUMNS="500")


def test_a_typed_time_outlives_another_choice_and_a_mistyped_one_is_refused(page):
    page.open(BUSY_HOST.events())
    type_into(page, "#from", "2026-12-25 15:20:30")
    Select(page.find("#waiter")[0]).select_by_visible_text("web")
    page.click("#period button")
    assert page.texts(".chip")[0].startswith("Period: 2026-12-25 15:20:30 to ")
    type_into(page, "#from", "yesterday")
    page.click("#period button")
    assert page.texts(".chip")[0].startswith("Period: 2026-12-25 15:20:30 to ")
    assert "such as" in page.find("#from")[0].get_property("validationMessage")


def test_times_have_one_notation(page):
    page.open(night(), address="incident=1&stall=node-7/chain&from=2026-01-09T22:10Z")
    shown = " ".join([*page.texts("body > :not(script, footer)"),
                      *(each.get_property("value") for each in page.find("#from, #to"))])
    assert not re.search(r"\d[T/]\d\d[:/]|:\d\d\.\d|[AP]M", shown)
    assert page.find("#from")[0].get_property("value") == "2026-01-09 22:10:00"


def test_long_names_do_not_clip_the_chain_on_a_phone(page):
    page.open(pods(), width=320)
    assert page.chain()[0][1] in PODS
    for box in page.find(".box"):
        assert box.rect["x"] + box.rect["width"] <= 320
        assert box.get_property("scrollWidth") <= box.get_property("clientWidth")
