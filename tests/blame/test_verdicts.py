"""What the agent and `report` conclude from each incident. tests/hangs does so for each replay."""
import pytest

from lab.incidents import INCIDENTS
from lab.scenes import assert_just, bystander
from lab.verdicts import agreed_incidents, assert_true_culprit_or_nobody


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.kernels(*incident.kernels))
    for name, incident in INCIDENTS.items()])
def test_verdict(guest, watcher, figure, name):
    culprit, victim, busy = map(guest.cgroup, ("culprit", "victim", "bystander"))
    watcher.catch_up()
    earlier = len(watcher.events)
    with bystander(busy):
        guest.run(f"/run/lab/incidents/{name}.sh {culprit} {victim} 4")
    incidents = agreed_incidents(watcher, culprit, victim, busy)
    assert_just(watcher.verdict(earlier), culprit, victim)
    figure(f"{name}: {assert_true_culprit_or_nobody(incidents, culprit)}")
