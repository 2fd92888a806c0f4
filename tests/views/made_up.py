"""Generates events like the recorded ones, for cases too long or too large to record."""
import random
from datetime import datetime, timedelta, timezone
from typing import Any, Iterator

from lab.events import Event

START = datetime(2026, 1, 9, 22, 0, 3, 217000, timezone.utc)
SECOND = 10**9
LOCKS = ["inode.i_rwsem", "mm_struct.mmap_lock", "cgroup_mutex", "rtnl_mutex", "zone.lock"]
CALLS = ["write", "rename", "getdents64", "mmap", "mkdir", "unlink"]
NAMES = ["web", "db", "api", "backup.service", "ci-runner", "etl", "cache", "queue", "search",
         "mail", "monitor.service", "cron.service", "proxy", "a,b*"]


def timestamp(seconds: float) -> str:
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")[:-6] + "Z"


def party(name: str, call: str = "write", **more: Any) -> Event:
    stack = [f"inner_{call}+0x1a", f"vfs_{call}+0x2b", f"__x64_sys_{call}+0x3c",
             "do_syscall_64+0x4"]
    return {"name": name, "cgroup": {"path": f"/system.slice/{name}"}, "syscall": call,
            "process": {"pid": 977, "name": "worker"}, "caller": f"inner_{call}", "stack": stack,
            **more}


class Run:
    """One run of an agent. Each method returns new events with the run's next sequence numbers."""

    def __init__(self, host: str = "node-7", run_id: str = "1") -> None:
        self.host = host
        self.run_id = run_id
        self.seq = 0

    def event(self, at: float, kind: str, **fields: Any) -> Event:
        self.seq += 1
        return {"@timestamp": timestamp(at), "schema": 1, "type": kind, "level": "info",
                "run_id": self.run_id, "seq": self.seq, "host": {"name": self.host},
                **{key: value for key, value in fields.items() if value is not None}}

    def status(self, at: float) -> Event:
        return self.event(at, "status", lockblame={"phase": "running"})

    def row(self, at: float, waiter: str, holder: str | None, ns: int, lock: str = LOCKS[0],
            count: int = 2, call: str = "write", window: float = 10, **more: Any) -> Event:
        relation = "unknown" if not holder else "self" if holder == waiter else "neighbour"
        wait = {"count": count, "total_ns": ns}
        if count:
            wait |= {"min_ns": ns // count // 2, "max_ns": min(ns, ns // count * 3 // 2)}
        fields = {"relation": relation, "lock": {"name": lock, "kind": "rwsem"}} | more
        return self.event(at, "blocking" if "cause" in more else "contention", wait=wait,
                          interval_ns=int(window * SECOND), waiter=party(waiter, call),
                          holder=party(holder, call) if holder else None, **fields)

    def stall(self, at: float, name: str, waiter: str, held_by: str, ns: int, state: str = "ended",
              deadlock: bool = False, **more: Any) -> Event:
        facts = {"id": name, "state": state, "duration_ns": ns, "waiters": 2, "deadlock": deadlock}
        return self.event(at, "stall", stall=facts, relation="neighbour", waiter=party(waiter),
                          lock={"name": LOCKS[0], "kind": "rwsem"},
                          **{"holder": party(held_by)} | more)

    def pressure(self, at: float, waiter: str, **times: int) -> Event:
        return self.event(at, "pressure", interval_ns=10 * SECOND, waiter={"name": waiter},
                          pressure={"lock_ns": 0, "blocking_ns": 0} | times)

    def any_row(self, at: float, dice: random.Random, names: list[str]) -> Event:
        waiter, holder = (names[int(len(names) * dice.random() ** 2)] for _ in "ab")
        ns, kind = int(10 ** dice.uniform(5, 8.7)), dice.random()
        if kind < 0.1:
            return self.row(at, waiter, None, ns, cause={"kind": "journal", "device": "vda"},
                            suspect={"name": "etl", "basis": "writes"}) | {"lock": None}
        if kind < 0.25:
            return self.row(at, waiter, None, ns, unknown_reason=dice.choice(["wakeup", "unseen"]))
        return self.row(at, waiter, holder, ns, dice.choice(LOCKS), dice.randrange(9),
                        dice.choice(CALLS))

    def busy(self, since: int, until: int, rows: int, names: list[str],
             stall_chance: float = 0.3) -> Iterator[Event]:
        """Random events between two times in seconds: `rows` rows in each window of 10 s, and
        stalls, some of which last through several windows."""
        dice = random.Random(self.host + self.run_id)
        yield self.status(since)
        for at in range(since + 10, until + 1, 10):
            yield from (self.any_row(at, dice, names) for _ in range(rows))
            yield self.pressure(at, dice.choice(names), lock_ns=dice.randrange(SECOND),
                                cpu_ns=dice.randrange(SECOND))
            if dice.random() > stall_chance or at + 30 > until:
                continue
            waiter, holder, root = dice.sample(names, 3)
            ns = int(10 ** dice.uniform(8, 10.3))
            chain: dict[str, Any] = {"root_cause": party(root)} if dice.random() < 0.2 else {}
            yield self.stall(at, f"{self.run_id}-{at}", waiter, holder, SECOND // 10, "ongoing",
                             **chain)
            yield self.stall(at + ns / SECOND, f"{self.run_id}-{at}", waiter, holder, ns)


def night() -> list[Event]:
    """Two hours of events from two hosts, with a gap in which no agent runs on either.

    On node-7 there is one large incident: web waits for db, which waits for the FUSE server s3fs.
    """
    first = Run()
    spike = [first.row(at, "web", "db", 38 * SECOND) for at in range(2000, 2060, 10)]
    spike += [first.row(at, "db", "s3fs", 9 * SECOND, cause={"kind": "fuse"}) | {"lock": None}
              for at in range(2000, 2060, 10)]
    stuck = party("db", cause={"kind": "fuse"})
    server = party("s3fs", "read", evidence="server", state="stopped")
    spike += [first.stall(2020, "chain", "web", "db", 30 * SECOND, "ongoing", holder=stuck,
                          root_cause=server),
              first.stall(2050, "chain", "web", "db", 60 * SECOND)]
    return [*spike, *first.busy(0, 3000, 8, NAMES), *Run(run_id="2").busy(4800, 7200, 8, NAMES),
            *Run("node-8", "3").busy(4, 2504, 3, NAMES),
            *Run("node-8", "4").busy(4704, 7204, 3, NAMES)]
