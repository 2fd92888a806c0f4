import re
import subprocess

import pytest

from lab.incidents import INCIDENTS
from lab.paths import LOCKBLAME, ROOT
from schema import fields
from views import advice

SHAPES = fields.load()["$defs"]


def lockblame(*arguments):
    return subprocess.run([LOCKBLAME, *arguments], capture_output=True, text=True, timeout=60)


def names(kind):
    return [name for topic in advice.TOPICS if topic["type"] == kind for name in topic["names"]]


def test_every_cause_reason_and_incident_is_covered():
    assert set(names("cause")) == set(SHAPES["cause"]["properties"]["kind"]["enum"])
    assert set(names("reason")) == {reason for shape in ("contention", "blocking") for reason in
                                    SHAPES[shape]["properties"]["unknown_reason"]["enum"]}
    assert set(names("lock")) >= {incident.lock for incident in INCIDENTS.values()}
    assert len(set(names("lock"))) == len(names("lock")) >= 30


def test_each_topic_prints_all_its_advice_and_ends_in_a_general_case():
    for topic in advice.TOPICS:
        printed = lockblame("explain", topic["names"][-1]).stdout
        assert topic["is"] in printed and "holder" not in topic["case"][-1]
        assert topic["type"] != "lock" or topic["noun"]
        for case in topic["case"]:
            assert case["when"] in printed and case["do"] in printed
            assert topic["type"] == "reason" or case["source"].startswith("https://")


def test_the_manual_and_explain_have_the_same_list_of_what_is_never_seen():
    page = (ROOT / "docs" / "what-it-sees.md").read_text()
    section = page.split("## Never seen")[1].split("\n## ")[0]
    in_the_manual = re.findall(r"^\| (.*\.) \| (.*) \|$", section, re.M)
    printed = lockblame("explain", "never-seen").stdout
    assert len(in_the_manual) >= 3
    assert in_the_manual == re.findall(r"^(.*)\n  What to do: (.*)$", printed, re.M)


def test_the_manual_is_written_from_the_advice():
    assert advice.PAGE.read_text() == advice.page()


@pytest.mark.parametrize("typed, meant", [
    ("mmap_lock", "mm_struct.mmap_lock"), ("[journal vda]", "journal"),
    ("inode.i_rwsem.wait_lock", "inode.i_rwsem")])
def test_a_name_is_taken_as_people_see_it(typed, meant):
    assert lockblame("explain", typed).stdout.startswith(f"{meant}: ")


@pytest.mark.parametrize("arguments, hint", [
    ("explain rtnl_mutx", "the nearest is rtnl_mutex"), ("explain banana", "explain lists them"),
    ("frobnicate", "--help lists the commands"), ("report --zzzzzz", "--help lists the options")])
def test_a_suggestion_fits_what_was_typed(arguments, hint):
    done = lockblame(*arguments.split())
    assert done.returncode == 2 and hint in done.stderr and not done.stdout


def test_each_command_has_examples_with_its_own_options():
    commands = re.findall(r"^  (\w+) ", lockblame("--help").stdout, re.M)
    assert len(commands) == 6
    for command in commands:
        text = lockblame(command, "--help").stdout
        examples = re.findall(rf"^    (?:sudo )?lockblame {command}\b.*", text, re.M)
        assert 2 <= len(examples) <= 3
        for option in re.findall(r"--[\w-]+", " ".join(examples)):
            assert f"\n  {option} " in text


@pytest.mark.parametrize("word", ["stall", "hang", "incident", "suspect", "culprit", "holder",
                                  "root cause", "pressure", "workload"])
def test_our_own_words_are_explained(word):
    done = lockblame("explain", word)
    assert done.returncode == 0 and word in done.stdout.splitlines()[0], done.stderr
