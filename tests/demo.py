"""./dev demo: a backup holds up a web server, and lockblame says so."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lab import kernels
from lab.guest import Guest
from lab.paths import BUILD, LOCKBLAME

EVENTS = BUILD / "demo.ndjson"
PAGE = BUILD / "demo.html"
CANNOT_TRACE = 3

# This script traces two staged waits, and prints the agent's events. If the agent cannot start, the
# script exits with the agent's exit status.
SCRIPT = f"""
mount=$(findmnt -nt cgroup2 -o TARGET | head -1)
demo=$mount/lockblame-demo$$.slice
mkdir "$demo" "$demo"/{{web,backup,logger}}.service || exit {CANNOT_TRACE}
events=$(mktemp)
trap 'rmdir "$demo"/*.service "$demo"; rm "$events"' EXIT
lockblame run --cgroup "$demo" --interval 5s > "$events" &
agent=$!
until [ -s "$events" ]; do kill -0 $agent 2> /dev/null || wait $agent; sleep 0.1; done
lockload hold dir 3000 "$demo/backup.service" "$demo/web.service" 3 > /dev/null
lockload hold pipe 250 "$demo/logger.service" "$demo/web.service" > /dev/null
kill $agent
wait $agent
cat "$events"
"""


def trace_here() -> str | None:
    with tempfile.TemporaryDirectory() as programs:
        for program in (LOCKBLAME, BUILD / "lockload"):
            shutil.copy(program, programs)
        done = subprocess.run(["bash", "-euc", SCRIPT], text=True, stdout=subprocess.PIPE,
                              env={"PATH": f"{programs}:{os.environ['PATH']}"})
    return done.stdout if done.returncode == 0 else None


def trace_in_guest() -> str:
    print("This host cannot be traced, so the demo runs in a QEMU guest.", file=sys.stderr)
    with Guest(kernels.fetch("6.12")) as guest:
        return guest.run(SCRIPT)


def main() -> None:
    print("Two services hold kernel locks that web.service needs. Tracing them...", file=sys.stderr)
    EVENTS.write_text((os.geteuid() == 0 and trace_here()) or trace_in_guest())
    PAGE.write_bytes(subprocess.check_output([LOCKBLAME, "report", "--format", "html", EVENTS]))
    print(file=sys.stderr)
    subprocess.run([LOCKBLAME, "report", "--stalls", EVENTS], check=True)
    print(f"\nThe events: {EVENTS.relative_to(Path.cwd())}\nThe page:   {PAGE}\n", flush=True)
    for view in ("--incidents", "--verdict"):
        subprocess.run([LOCKBLAME, "report", view, EVENTS], check=True,
                       stderr=subprocess.DEVNULL)  # --stalls has already printed these warnings
        print(flush=True)


main()
