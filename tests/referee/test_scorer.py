"""Tests of the scoring code itself: with holds of a known length, with blame that is wrong on
purpose, and with traces that lack records."""
import pytest

from lab.scenes import MS
from referee import record, truth
from referee.score import score


@pytest.fixture(scope="module", ids=["mutex", "reader"],
                params=[("pipe", "pipe_inode_info.mutex"), ("dir", "inode.i_rwsem")])
def known(request, judge):
    kind, lock = request.param
    holder, victim, innocent = (judge.cgroup(name) for name in ("holder", "victim", "innocent"))
    hearing = judge.hear(lock, victim, f"lockload hold {kind} 2000 {holder} {victim}")
    return hearing, int(holder.id), int(victim.id), int(innocent.id)


def test_a_known_hold(guest, known):
    hearing, holder, victim, _ = known
    found = score(hearing.histories, victim, {})
    assert 2000 * MS <= found.held_by[holder] <= found.held_ns <= found.waited_ns
    assert found.held_by[holder] > 0.95 * found.waited_ns
    assert found.waited_ns == pytest.approx(hearing.reported_ns, rel=0.01)
    assert (found.precision, found.recall) == (None, 0)
    visible = [history.without_holds_while_starved() for history in hearing.histories]
    assert score(visible, victim, {}).held_by[holder] == found.held_by[holder]
    assert score(hearing.histories, victim, hearing.blamed).precision > 0.99


@pytest.mark.parametrize("on_holder, on_innocent, precision, recall", [
    (1, 0, 1, 1), (0, 1, 0, 0), (0.5, 0.5, 0.5, 0.5), (0.25, 0, 1, 0.25), (2, 0, 0.5, 1)])
def test_spoiled_blame(guest, known, on_holder, on_innocent, precision, recall):
    hearing, holder, victim, innocent = known
    held = score(hearing.histories, victim, {}).held_by[holder]
    found = score(hearing.histories, victim,
                  {holder: int(held * on_holder), innocent: int(held * on_innocent)})
    assert (found.precision, found.recall) == pytest.approx((precision, recall), abs=0.01)
    assert found.on_strangers_ns == int(held * on_innocent)


def test_a_trace_that_overflowed_is_refused(guest, judge):
    with judge.recorder.recording("&pipe->mutex", buffer_kb=4) as trace:
        guest.run("lockload storm pipe 5")
    with pytest.raises(record.LostRecords, match="lost [1-9]"):
        record.read(trace)


def test_a_trace_that_was_cut_or_lacks_a_release_is_refused(guest, judge):
    with judge.recorder.recording("&pipe->mutex") as trace:
        guest.run("lockload storm pipe 1")
    records = record.read(trace)
    assert truth.histories(records, truth.Kind.SLEEPS)
    releases = [each for each in records if each.event == "lock_release"]
    records.remove(releases[len(releases) // 2])
    with pytest.raises(record.LostRecords, match="a release is missing"):
        truth.histories(records, truth.Kind.SLEEPS)

    pages = max(trace.glob("*.pages"), key=lambda file: file.stat().st_size)
    pages.write_bytes(pages.read_bytes()[:-record.PAGE])
    with pytest.raises(record.LostRecords, match="gave"):
        record.read(trace)
