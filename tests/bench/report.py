"""The speed and memory of `lockblame report`: ./dev bench-report"""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.paths import LOCKBLAME
from views.made_up import timestamp
from views.samples import BUSY_HOST

ROUNDS = 3
LEAST_EVENTS_PER_S = 50_000
CASES = [(30_000, 100, "table"), (300_000, 100, "table"), (300_000, 1_000, "table"),
         (300_000, 10_000, "table"), (300_000, 100, "html"), (300_000, 30_000, "html")]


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


def measure(file: Path, form: str) -> tuple[float, int]:
    """CPU seconds of one run, which has one thread, and its peak resident KiB."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", LOCKBLAME, "report", "--format",
                           form, file],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    user, system, peak = done.stderr.split()[-3:]
    return float(user) + float(system), int(peak)


def main() -> int:
    print("| Events | Size | Distinct rows | Format | Events a second | Peak memory |")
    print("|---|---|---|---|---|---|")
    rates = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "events.jsonl"
        for count, waiters, form in CASES:
            write_events(file, count, waiters)
            runs = [measure(file, form) for _ in range(ROUNDS)]
            rates.append(count / statistics.median(seconds for seconds, _ in runs))
            peak_mib = max(peak for _, peak in runs) / 1024
            print(f"| {count:,} | {file.stat().st_size / 1e6:,.0f} MB | {waiters:,} | {form} "
                  f"| {round(rates[-1], -3):,.0f} | {peak_mib:.0f} MiB |", flush=True)
    return 0 if min(rates) >= LEAST_EVENTS_PER_S else 1


if __name__ == "__main__":
    sys.exit(main())
