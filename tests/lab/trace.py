"""The agent, running in a guest."""
import shlex
from typing import Any

from lab import events
from lab.events import Event
from lab.guest import PATIENCE_S, Guest, wait_for
from views.samples import lines, report_rows

UNFOLDED = ("--min-wait", "0", "--max-rows", "0")


def _is_about_the_cpu(row: Event) -> bool:
    return events.field(row, "cause.kind") in ("cpu", "cpu-limit")


class Trace:
    """`lockblame run` for the length of a `with` block. Its events are read from stdout.

    `prefix` is a command that runs the agent, such as `setpriv ...`. With `own_pids` the agent has
    a pid namespace of its own, as it does in the chart's pod.
    """

    def __init__(self, guest: Guest, *options: object, prefix: str = "", own_pids: bool = False):
        self.guest, self._own_pids = guest, own_pids
        if own_pids:
            prefix += " unshare --pid --mount-proc --fork --kill-child"
        self.job = guest.start(f"exec {prefix} lockblame run {shlex.join(map(str, options))}")

    def __enter__(self) -> "Trace":
        self.wait_for({"lockblame.phase": "started"})
        return self

    def __exit__(self, *_: object) -> None:
        if not self.job.done and self._own_pids:  # unshare does not pass the signal on
            self.guest.run(f"pkill -TERM -P {self.job.pid}")
        elif not self.job.done:
            self.job.signal("TERM")
        self.job.result()

    @property
    def events(self) -> list[Event]:
        return events.parse(self.job.stdout)

    def wait_for(self, where: dict[str, Any], timeout: float = PATIENCE_S) -> Event:
        def first() -> Event | None:
            ended = self.job.done
            found = events.select(self.events, where)
            if ended and not found:
                raise RuntimeError(f"the agent ended without {where}: {self.job.stderr}")
            return found[0] if found else None
        return wait_for(first, f"an event with {where}", timeout)

    def rows(self, where: dict[str, Any] | None = None) -> list[Event]:
        return events.select(self.events, {"type": "contention", **(where or {})})

    def stalls(self, where: dict[str, Any] | None = None) -> list[Event]:
        return events.select(self.events, {"type": "stall", **(where or {})})

    def blocking(self, where: dict[str, Any] | None = None) -> list[Event]:
        """The rows of waits for anything but a kernel lock or a CPU, such as a disk or a pipe."""
        return [row for row in self._blocking(where) if not _is_about_the_cpu(row)]

    def cpu_waits(self, where: dict[str, Any] | None = None) -> list[Event]:
        return list(filter(_is_about_the_cpu, self._blocking(where)))

    def _blocking(self, where: dict[str, Any] | None) -> list[Event]:
        return events.select(self.events, {"type": "blocking", **(where or {})})

    def hangs(self, where: dict[str, Any] | None = None) -> list[Event]:
        return events.select(self.events, {"type": "hang", **(where or {})})

    def pressure(self, where: dict[str, Any] | None = None) -> list[Event]:
        return events.select(self.events, {"type": "pressure", **(where or {})})

    def incidents(self, where: dict[str, Any] | None = None) -> list[Event]:
        return events.select(self.events, {"type": "incident", **(where or {})})

    def verdict(self, after: int = 0) -> Event:
        """The result of `lockblame report --verdict`, leaving out the first `after` events."""
        return report_rows("--verdict", stdin=lines(self.events[after:]))[0]

    @property
    def status(self) -> Event:
        """The field `lockblame` of the latest `status` event, with the agent's own state."""
        latest: Event = events.select(self.events, {"type": "status"})[-1]["lockblame"]
        return latest
