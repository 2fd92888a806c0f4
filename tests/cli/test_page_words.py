"""Each sentence in the HTML report is also printed by the `report` command shown in its footer."""
import random
import re
from urllib.parse import urlencode

import pytest

from views.made_up import night, timestamp
from views.runs import Run
from views.samples import BUSY_HOST, INCIDENT, report, report_rows

# This script collects the page's sentences: every text with a full stop, except the instructions in
# headings and under the charts. Each comes with a flag, which is true if the page marks it as being
# about all the events, and false if it is about only those that the filters select.
SENTENCES = """
const blocks = [...document.querySelectorAll('body :is(h1, p, li, td, dd, title)')].filter(
    each => !each.closest('.readout, .details > td:not(:has(.card)), #view-command') &&
            !each.querySelector('p, td'));
const written = each => [...each.childNodes].map(
    node => node.nodeName == 'CODE' ? '`' + node.textContent + '`' : node.textContent).join('');
return blocks.map(each => each.querySelector('#scope') ?? each)
    .filter(each => each.matches('.stall-message, .stall title') || /[.]( |$)/.test(written(each)))
    .map(each => [written(each), Boolean(each.closest('.of-all-events'))]);
"""


def printed_for(options):
    records = report_rows(*options, "--incidents") + report_rows(*options, "--stalls")
    return "\n".join([report(*options, COLUMNS="2000"), *(each["message"] for each in records)])


def check_words(page, of_all_events):
    of_this_view = printed_for(page.options())
    found = page.run(SENTENCES)
    assert page.texts("h1")[0] in dict(found)
    for sentence, is_of_all in found:
        assert sentence in (of_all_events if is_of_all else of_this_view), page.options()
    verdict, = report_rows(*page.options(), "--verdict")
    headline, = page.texts("h1")
    if verdict["significant"] is False:
        assert re.match("No incident was found|Nothing significant", headline)
    else:
        assert verdict["message"].startswith(headline)
    return verdict["significant"]


def any_narrowing(page, dice, times):
    names = {field: page.texts(f"#{field} option")[1:]
             for field in ("host", "waiter", "holder", "on")}
    filters = [dict(zip(("from", "to"), times(dice))),
               *({field: dice.choice(some)} for field, some in names.items()),
               {"notWaiter": dice.choice(names["waiter"])},
               {"notHolder": dice.choice(names["holder"])}]
    return "&".join(map(urlencode, [filters[0]] * dice.randint(0, 1) + dice.sample(filters[1:], 1)))


def in_the_night(dice):
    start = dice.randrange(7300)
    return timestamp(start), timestamp(start + dice.choice([0, 30, 300, 3000]))


def in_the_recordings(dice):
    return [f"2026-12-25T15:20:{second:02}Z" for second in sorted(dice.choices(range(60), k=2))]


@pytest.mark.parametrize("some, times, options", [
    (night, in_the_night, []),
    (night, in_the_night, ["--since", timestamp(1995), "--exclude-waiter", "api"]),
    (BUSY_HOST.events, in_the_recordings, []), (INCIDENT.events, in_the_recordings, [])])
def test_under_random_narrowings(page, some, times, options):
    page.open(some(), options=options)
    of_all_events = printed_for(page.options())
    outcomes = {check_words(page, of_all_events)}
    dice = random.Random(1)
    for _ in range(25):
        page.visit(any_narrowing(page, dice, times))
        page.run("""for (const table of ['incidents', 'stalls'])
                      [...document.querySelectorAll(`#${table} .opener`)].pop()?.click()""")
        outcomes.add(check_words(page, of_all_events))
    assert outcomes >= {True, False}


def test_a_culprits_own_waiting_is_an_incident_only_without_its_victim(page):
    run = Run(60).held_up(0, 60, "web", 0.9, "ci-runner")
    run.held_up(0, 60, "ci-runner", 0.2, "ci-runner")
    page.open(run.events())
    assert [row["Waiter"] for row in page.table("incidents")] == ["web"]
    of_all_events = printed_for(page.options())
    page.visit("waiter=ci-runner")
    assert {row["Waiter"] for row in page.table("incidents")} == {"ci-runner"}
    assert check_words(page, of_all_events)
