"""The speed and memory of `lockblame report`: ./dev bench report

On a shared core the same run can take twice the CPU time from one minute to the next, so a fixed
rate would judge the machine. Each run is therefore compared with `jq empty`, which only parses
JSON, run just before it. `report` must keep up with jq.
"""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.events import Event
from lab.paths import LOCKBLAME
from views.made_up import SECOND, Run, timestamp
from views.samples import BUSY_HOST

ROUNDS = 3
HOSTS = 500
YARDSTICK_EVENTS = 30_000
# Events, waiters, the format, and the least speed as a multiple of jq's. The last case is there to
# show that memory stays bounded. It has ten times the rows that a page holds, and nearly every
# event is an incident of its own, so it is slower than jq. Its figure only guards against worse.
CASES = [(30_000, 100, "table", 1), (300_000, 100, "table", 1), (300_000, 1_000, "table", 1),
         (300_000, 10_000, "table", 1), (300_000, 100, "html", 1), (300_000, 30_000, "html", 0.6)]


def write_events(file: Path, count: int, waiters: int) -> None:
    """The recorded rows that have both stacks, over and over, under that many waiters' names."""
    rows = [row for row in BUSY_HOST.rows() if "stack" in row.get("holder", {})]
    for row in rows:
        row["waiter"]["name"] = "WAITER"
        row.update({"@timestamp": "TIME", "seq": "SEQ"})
    texts = [json.dumps(row, separators=(",", ":")) + "\n" for row in rows]
    with file.open("w") as events:
        for number in range(count):
            waiter = number % waiters
            events.write(texts[waiter % len(texts)].replace("WAITER", f"web-{waiter}")
                         .replace("TIME", timestamp(number // 100))
                         .replace('"SEQ"', str(number + 1)))


def write_fleet(file: Path, minutes: int) -> int:
    """The events of 500 hosts in the order of their times, as a log store gives them.

    Each window has three recorded rows and a pressure event. At any time, one host in fifty has
    an incident that lasts for a minute. Gives the number of events.
    """
    def template(event: Event) -> str:
        stamps = {"@timestamp": "TIME", "seq": "SEQ", "host": {"name": "HOST"}, "run_id": "RUN"}
        return json.dumps(event | stamps, separators=(",", ":")) + "\n"

    def row(recorded: Event, total_ns: int) -> str:
        wait = {"count": 100, "total_ns": total_ns, "min_ns": 1000, "max_ns": total_ns // 50}
        return template(recorded | {"interval_ns": 10 * SECOND, "wait": wait})

    rows = [each for each in BUSY_HOST.rows({"relation": "neighbour", "waiter.role": "container"})
            if "stack" in each["holder"]][:3]
    status = template(BUSY_HOST.events({"lockblame.phase": "started"})[0])
    pressure = template(Run().pressure(0, "db", blocking_ns=SECOND, cpu_ns=SECOND // 10))
    quiet = [*(row(each, SECOND // 100) for each in rows), pressure]
    troubled = [row(rows[0], 4 * SECOND), *quiet[1:]]
    sent = [0] * HOSTS
    with file.open("w") as events:
        for second in range(0, 60 * minutes + 1, 10):
            time = timestamp(second)
            for host in range(HOSTS):
                texts = troubled if (host + second // 60) % 50 == 0 else quiet
                for text in texts if second else [status]:
                    sent[host] += 1
                    events.write(text.replace("TIME", time).replace('"SEQ"', str(sent[host]))
                                 .replace("HOST", f"node-{host}").replace("RUN", f"{host:016x}"))
    return sum(sent)


def measure(*command: str | Path) -> tuple[float, int]:
    """CPU seconds of one run, which has one thread, and its peak resident KiB."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    user, system, peak = done.stderr.split()[-3:]
    return float(user) + float(system), int(peak)


def print_line(file: Path, yardstick: Path, count: int, shape: str, *options: str) -> float:
    """One line of the table. Gives the speed of `report` as a multiple of jq's."""
    rates, multiples, peaks = [], [], []
    for _ in range(ROUNDS):
        jq_seconds, _ = measure("jq", "empty", yardstick)
        seconds, peak = measure(LOCKBLAME, "report", *options, file)
        rates.append(count / seconds)
        multiples.append(rates[-1] / (YARDSTICK_EVENTS / jq_seconds))
        peaks.append(peak)
    print(f"| {count:,} | {file.stat().st_size / 1e6:,.0f} MB | {shape} | `{' '.join(options)}` "
          f"| {round(statistics.median(rates), -3):,.0f} | {statistics.median(multiples):.1f} "
          f"| {max(peaks) / 1024:.0f} MiB |", flush=True)
    return statistics.median(multiples)


def main() -> int:
    print("| Events | Size | They are of | Options | Events a second | Times jq | Peak memory |")
    print("|---|---|---|---|---|---|---|")
    are_fast_enough = []
    with tempfile.TemporaryDirectory() as folder:
        file, yardstick = Path(folder) / "events.jsonl", Path(folder) / "yardstick.jsonl"
        write_events(yardstick, YARDSTICK_EVENTS, 100)
        for count, waiters, form, least in CASES:
            write_events(file, count, waiters)
            speed = print_line(file, yardstick, count, f"{waiters:,} waiters", "--format", form)
            are_fast_enough.append(speed >= least)
        for minutes in (10, 60):
            count = write_fleet(file, minutes)
            shape = f"{HOSTS} hosts, {minutes} min"
            are_fast_enough.append(print_line(file, yardstick, count, shape, "--incidents") >= 1)
    return 0 if all(are_fast_enough) else 1


if __name__ == "__main__":
    sys.exit(main())
