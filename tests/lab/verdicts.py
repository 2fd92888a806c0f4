"""Checks of the incidents that an agent in a guest sends."""
from lab import events
from lab.events import Event
from lab.guest import Cgroup, wait_for
from lab.scenes import Watcher, of
from views.samples import lines, report_rows

# An incident ends after a pause of 2 s, and a window is judged 1.5 s after it closes.
SETTLING_S = 4


def latest_of_each(some: list[Event]) -> list[Event]:
    """The last event of each incident among these events."""
    told = events.select(some, {"type": "incident"})
    return list({event["incident"]["id"]: event for event in told}.values())


def as_listed(event: Event) -> Event:
    """An `incident` event in the shape that `report --incidents --format json` gives."""
    listed = {"waiter": event["waiter"]["name"], "message": event["message"],
              "what": events.field(event, "lock.name") or event["cause"]["kind"]}
    listed |= {key: event["incident"][key] for key in ("began", "duration_ns", "share")}
    return listed | {role: event[role]["name"] for role in ("culprit", "suspect") if role in event}


def agreed_incidents(watcher: Watcher, *waiters: Cgroup) -> list[Event]:
    """The incidents of these cgroups, worst first, once they are over.

    Asserts that the agent sent the same ones that `report` finds in the rest of its events.
    """
    def sent() -> list[Event]:
        return [event for waiter in waiters
                for event in latest_of_each(events.select(watcher.events, of(waiter)))]

    watcher.guest.run(f"sleep {SETTLING_S}")
    watcher.catch_up()
    wait_for(lambda: not events.select(sent(), {"incident.state": "ongoing"}), "incidents to end")
    live = list(map(as_listed, sent()))
    evidence = [event for event in watcher.events if event["type"] != "incident"]
    found = [incident for incident in report_rows("--incidents", stdin=lines(evidence))
             if incident["waiter"] in {waiter.path for waiter in waiters}]
    shown = [{key: value for key, value in incident.items()
              if key not in ("host", "state", "advice", "via")} for incident in found]
    assert sorted(map(sorted_items, live)) == sorted(map(sorted_items, shown)), (live, shown)
    return found


def sorted_items(incident: Event) -> str:
    return repr(sorted(incident.items()))


def neighbour_blamed_by(finding: Event) -> str | None:
    """The culprit or suspect of an incident or a verdict, unless that is the waiter itself."""
    named = finding.get("culprit", finding.get("suspect"))
    return None if named == finding.get("waiter") else named


def assert_only_blamed(culprit: Cgroup, findings: list[Event]) -> None:
    """No innocent neighbour is blamed. Silence passes too, so also assert who must be named."""
    for finding in findings:
        named = {finding.get("culprit"), finding.get("suspect")}
        assert named <= {None, finding.get("waiter"), culprit.path}, finding
