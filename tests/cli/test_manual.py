"""The manual agrees with the program, and its links lead somewhere."""
import re
import subprocess

import pytest

from lab.paths import LOCKBLAME, ROOT
from views import metric_reference, option_reference

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page))]
    assert len(links) > 100
    assert [f"{page.relative_to(ROOT)}: {link}" for page, link in links
            if not leads_somewhere(page, link)] == []


def test_the_reference_of_options_is_fresh():
    assert {"run", "report", "top"} <= set(option_reference.commands())
    assert option_reference.PAGE.read_text() == option_reference.page(), "run ./dev generate"


def test_the_reference_of_metrics_is_fresh():
    assert "lockblame_incident_seconds" in [metric.name for metric in metric_reference.metrics()]
    assert metric_reference.PAGE.read_text() == metric_reference.page(), "run ./dev generate"


@pytest.mark.parametrize("command", ["run", "report", "top"])
def test_help_lists_the_options_in_short_groups(command):
    text = subprocess.check_output([LOCKBLAME, command, "--help"], text=True)
    groups = re.findall(r"(?m)^(\w.*):\n((?:  .*\n)+)", text)
    sizes = {heading: len(re.findall(r"(?m)^  --", entries)) for heading, entries in groups}
    assert len(sizes) == len(groups), "a heading occurs twice"
    assert sum(sizes.values()) == len(re.findall(r"(?m)^  --", text))
    assert max(sizes.values()) <= 16
