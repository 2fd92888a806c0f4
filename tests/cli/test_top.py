import re
import subprocess

import pytest

from lab import events
from lab.paths import LOCKBLAME
from views.samples import BUSY_HOST, hostile_events
from views.terminal import Agent, Terminal


@pytest.fixture
def agent(tmp_path):
    with Agent(tmp_path / "events.sock") as agent:
        yield agent


@pytest.fixture
def terminal(tmp_path):
    with Terminal(tmp_path, 120, 40) as terminal:
        yield terminal


@pytest.fixture
def top(terminal, agent):
    """`top`, once it shows all the rows of the busy host."""
    terminal.type(agent.top)
    agent.send(BUSY_HOST.events())
    terminal.shows("web was stuck", "backup.service holds it", without="STUCK NOW")
    return terminal


def first_row(screen):
    return re.search(r"TOTAL.*\n(.*)", screen)[1].split()


def stall(state):
    return BUSY_HOST.events({"stall.state": state, "holder.name": "backup.service"})[0]


def test_blame_waiters_locks_and_holders_are_ranked(top):
    assert first_row(top.screen())[:3] == ["web", "inode.i_rwsem", "backup.service"]
    for key, title, path in [("2", "Waiters", "waiter.name"), ("3", "Locks", "lock.name"),
                             ("4", "Holders", "holder.name")]:
        top.press(key)
        name, ns = events.time_by(BUSY_HOST.rows(), path).most_common(1)[0]
        row = first_row(top.shows(f"[{key} {title}]"))
        assert row[0] == name and f"{ns / 1e9:.1f}" in row


def test_sorting(top):
    top.press("3", "s")
    counts = re.findall(r"% +([\d,]+) ", top.shows("by count").split("COUNT")[1])
    counts = [int(count.replace(",", "")) for count in counts]
    assert len(counts) > 2 and counts == sorted(counts, reverse=True)


def test_filtering(top):
    top.press("/", "mmap", "Enter")
    top.shows("/mmap", "mmap_lock", without="i_rwsem")
    top.press("/", "zzz", "Enter")
    top.shows("Nothing matches the filter")
    top.press("Escape")
    top.shows("i_rwsem", "mmap_lock")


def test_the_filters_of_run_choose_waiters(terminal, agent):
    terminal.type(agent.top + " --container db")
    agent.send(BUSY_HOST.events() + [stall("ongoing")])
    terminal.shows("db was stuck", "monitor.service", without="backup")


def test_a_row_opens_to_both_stacks(top):
    row = events.heaviest(BUSY_HOST.rows({"waiter.name": "web", "holder.name": "backup.service"}))
    top.press("Enter")
    screen = top.shows("WAITER web", "HOLDER backup.service", row["holder"]["stack"][-1])
    assert re.search(" +".join(re.escape(row[side]["stack"][0]) for side in ("waiter", "holder")),
                     screen)
    top.press("Escape")
    top.shows("[1 Blame]")
    top.press("?")
    top.shows("This help", "Never seen")


def test_an_ongoing_stall_stands_on_top_until_it_ends(top, agent):
    agent.send([stall("ongoing")])
    screen = top.shows("STUCK NOW", "web has been stuck", "TOTAL")
    assert screen.index("STUCK NOW") < screen.index("TOTAL")
    agent.send([stall("ended")])
    top.shows("TOTAL", without="STUCK NOW")


def test_a_pause_holds_the_screen(top, agent):
    top.press("p")
    top.shows("PAUSED")
    agent.send([stall("ongoing")])
    top.press("s", "s")
    assert "STUCK NOW" not in top.shows("by avg")
    top.press("p")
    top.shows("STUCK NOW", without="PAUSED")


def test_it_survives_any_size(top):
    top.resize(44, 12)
    screen = top.shows("[1 Blame]", "q quit", "TOTAL", without="SHARE")
    assert first_row(screen)[0] == "web"
    top.resize(4, 2)
    top.shows(without="Blame")
    top.resize(150, 40)
    top.shows("SHARE", "MIN", "q quit")


def test_it_survives_the_agents_restart(top, agent):
    agent.send([stall("ongoing")], then=b'{"half": "a li')
    top.shows("STUCK NOW")
    agent.stop()
    top.shows("The agent has gone", "backup.service", without="STUCK NOW")
    with Agent(agent.path) as restarted:
        restarted.send([stall("ongoing")])
        top.shows("STUCK NOW", without="has gone")


def test_a_quiet_host_says_so_and_what_it_cannot_see(terminal, agent):
    status = BUSY_HOST.events()[0]
    status["lockblame"]["blind_spots"] = ["spinlock_waits"]
    terminal.type(agent.top)
    agent.send([status])
    terminal.shows("Quiet", "Never seen", "Blind spots: spinlock waits")


def test_hostile_names_stay_text(terminal, agent):
    terminal.type("LC_ALL=C " + agent.top)
    agent.send(hostile_events())
    terminal.shows(r"\x1b]0;owned", "漢字🔒", "lockblame top", "q quit")
    terminal.press("Down", "Down", "Enter")
    terminal.shows(r"HOLDER \x1b]0;owned\x07\x1b[2J!")
    assert "owned" not in terminal.ask("pane_title")


@pytest.mark.parametrize("ending, status", [("q", 0), ("C-c", 0), ("newer schema", 2)])
def test_it_leaves_the_terminal_as_it_found_it(terminal, agent, ending, status):
    terminal.type(f'was=$(stty -g); {agent.top}; echo "exit $?/$([ $was = $(stty -g) ]; echo $?)"')
    terminal.shows("Quiet")
    if ending == "newer schema":
        agent.send([{**BUSY_HOST.events()[0], "schema": 2}])
    else:
        terminal.press(ending)
    terminal.shows(f"exit {status}/0", "was=$(stty -g)", without="Quiet")
    assert [terminal.ask(flag) for flag in ("alternate_on", "cursor_flag", "keypad_flag")] == [
        "0", "1", "0"]


def test_what_is_refused(terminal, agent, tmp_path):
    piped = subprocess.run([LOCKBLAME, "top", "--socket", agent.path], capture_output=True,
                           timeout=60)
    assert piped.returncode == 2 and b"needs a terminal" in piped.stderr
    terminal.resize(250, 20)
    terminal.type(f"lockblame top --socket {tmp_path}/none; echo exit $?")
    terminal.shows("cannot connect to", "exit 2")
    terminal.type(f"clear; TERM=dumb {agent.top}; echo dumb $?")
    terminal.shows("cannot draw on a terminal of type 'dumb'", "dumb 2")


def test_saved_events_are_stepped_through(terminal):
    terminal.type(f"lockblame top {BUSY_HOST.path}")
    terminal.shows("saved, up to 2026-12-25 15:20:43", "web was stuck for 4.09 s")
    terminal.press("{")
    terminal.shows("up to 2026-12-25 15:20:21", without="web")
    terminal.press("n")
    first = BUSY_HOST.events({"stall.state": "ongoing"})[0]
    terminal.shows(first["@timestamp"][11:19], "STUCK NOW", first["waiter"]["name"])


def test_a_mistyped_filter_is_not_a_quiet_host(terminal, agent):
    terminal.type(f"{agent.top} --container wbe")
    agent.send(BUSY_HOST.events())
    terminal.shows("No waits were seen for --container wbe. The events do have --container web.",
                   without="Quiet")
