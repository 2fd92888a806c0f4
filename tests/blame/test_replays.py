"""Each incident on a kernel lock is played once. The lock must have its name, the culprit must have
the blame, and the agent and `report` must draw the same conclusion."""
import pytest

from lab import events
from lab.incidents import INCIDENTS
from lab.scenes import bystander
from lab.verdicts import agreed_incidents, assert_only_blamed, neighbour_blamed_by

SECONDS = 6


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.kernels(*incident.kernels))
    for name, incident in INCIDENTS.items()])
def test_replay(guest, watcher, figure, name):
    right = INCIDENTS[name]
    culprit, victim, busy = map(guest.cgroup, ("culprit", "victim", "bystander"))
    watcher.catch_up()
    earlier = len(watcher.events)
    with bystander(busy):
        guest.run(f"/run/lab/incidents/{name}.sh {culprit} {victim} {SECONDS}")
    incidents = agreed_incidents(watcher, culprit, victim, busy)

    rows = watcher.rows_of(victim, right.lock)
    blame = events.time_by(rows, "holder.cgroup.id")
    reasons = events.time_by(rows, "unknown_reason")
    total = blame.total()
    unknown = ", ".join(f"{why} {time / total:.0%}" for why, time in reasons.most_common() if why)
    figure(f"{name}: culprit {blame[culprit.id] / total:.0%} of {total / 1e6:.0f} ms; {unknown}; "
           f"incidents: {[(each['waiter'], each.get('culprit')) for each in incidents]}")
    neighbours = events.select(rows, {"relation": "neighbour"})
    assert events.time_by(neighbours, "holder.cgroup.id").most_common(1)[0][0] == culprit.id
    assert blame[culprit.id] >= right.least_on_culprit * (total - reasons["wakeup"])
    assert events.select(rows, {"holder.cgroup.id": busy.id}) == []
    if right.instance:
        assert events.heaviest(neighbours)["lock"]["instance"] == right.instance

    verdict = watcher.verdict(earlier)
    assert_only_blamed(culprit, [*incidents, verdict])
    if right.is_significant:
        assert (verdict.get("waiter"), verdict.get("what")) == (victim.path, right.lock), verdict
        assert verdict.get("culprit") == culprit.path, verdict
    elif neighbour_blamed_by(verdict):
        assert verdict["waiter"] == victim.path, verdict
