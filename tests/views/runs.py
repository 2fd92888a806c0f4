"""Builds the events of an imaginary run of the agent, as input for tests of `lockblame report`."""
import datetime
import json
import zlib
from typing import Any

from lab.events import Event

START = datetime.datetime(2026, 5, 4, 9, 0, tzinfo=datetime.timezone.utc)
SECOND = 10**9
WINDOW_S = 10
LEDGER = {"name": "inode.i_rwsem", "name_source": "member", "kind": "rwsem", "mode": "write",
          "instance": "ledger"}


def timestamp(second: float) -> str:
    time = START + datetime.timedelta(seconds=second)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def container(name: str, **fields: Any) -> Event:
    cgroup = {"id": str(zlib.crc32(name.encode())), "path": f"/docker/{name}"}
    return {"name": name, "role": "container", "cgroup": cgroup, **fields}


def service(path: str, unit: str) -> Event:
    return {"name": unit, "role": "host", "unit": unit,
            "cgroup": {"id": str(zlib.crc32(path.encode())), "path": path}}


def _party(party: str | Event) -> Event:
    return container(party) if isinstance(party, str) else party


class Run:
    """The events of one run of the agent on one host. It starts with a `status` for each minute.

    Times are in seconds from START. A share is the fraction of the time spent waiting, from 0 to 1.
    """

    def __init__(self, seconds: int, host: str = "oak", blind_spots: tuple[str, ...] = ()):
        self._host = host
        self._events: list[tuple[float, Event]] = []
        for second in range(0, seconds + 1, 60):
            self.add(second, "status", lockblame={
                "phase": "running" if second else "started", "features": [], "missing": [],
                "blind_spots": list(blind_spots)})

    def add(self, second: float, event_type: str, **fields: Any) -> "Run":
        self._events.append((second, {
            "schema": 1, "type": event_type, "level": "info", "host": {"name": self._host},
            "run_id": f"{zlib.crc32(self._host.encode()):016x}", **fields}))
        return self

    def _each_window(self, begin: int, end: int, event_type: str, **fields: Any) -> "Run":
        for second in range(begin + WINDOW_S, end + 1, WINDOW_S):
            self.add(second, event_type, interval_ns=WINDOW_S * SECOND, **fields)
        return self

    def waits(self, begin: int, end: int, waiter: str | Event, share: float,
              holder: str | Event = "", cause: str = "") -> "Run":
        """Adds a row to each window, as if one thread waited for 20 ms at a time.

        The waits are for `cause` if that is given, and otherwise for the lock LEDGER.
        """
        total, each = round(share * WINDOW_S * SECOND), SECOND // 50
        fields: Event = {
            "wait": {"count": total // each, "total_ns": total, "min_ns": each, "max_ns": each},
            "waiter": _party(waiter), "relation": "neighbour" if holder else "unknown"}
        fields |= {"cause": {"kind": cause}} if cause else {"lock": LEDGER}
        if holder:
            fields["holder"] = _party(holder) | {"evidence": "server" if cause else "owner"}
        return self._each_window(begin, end, "blocking" if cause else "contention", **fields)

    def pressure(self, begin: int, end: int, waiter: str | Event, **shares: float) -> "Run":
        times = {f"{name}_ns": round(share * WINDOW_S * SECOND)
                 for name, share in ({"lock": 0.0, "blocking": 0.0} | shares).items()}
        return self._each_window(begin, end, "pressure", waiter=_party(waiter), pressure=times)

    def held_up(self, begin: int, end: int, waiter: str | Event, share: float,
                holder: str | Event) -> "Run":
        self.waits(begin, end, waiter, share, holder)
        return self.pressure(begin, end, waiter, lock=share)

    def stall(self, begin: int, age: int, state: str, waiter: str, holder: Event,
              **fields: Any) -> "Run":
        """Adds an event for a stall that began at `begin` and has so far lasted `age` seconds."""
        stall = {"id": f"{begin:016x}", "state": state, "duration_ns": age * SECOND, "waiters": 1}
        return self.add(begin + age, "stall", stall=stall, lock=LEDGER, relation="neighbour",
                        waiter=container(waiter), holder=holder, **fields)

    def events(self, step_at: float = 0, step_by: float = 0) -> list[Event]:
        """The events, in order of time and with sequence numbers.

        To imitate a step of the clock, `step_by` seconds are added to each time from `step_at` on.
        """
        ordered = sorted(self._events, key=lambda timed: timed[0])
        return [{"@timestamp": timestamp(second + (step_by if second >= step_at else 0)),
                 "seq": number, **event} for number, (second, event) in enumerate(ordered, 1)]


def saved(*runs: Run) -> bytes:
    return "".join(json.dumps(event) + "\n" for run in runs for event in run.events()).encode()
