"""Real workloads, whose speed the benchmark compares with and without the agent."""
import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator

from lab.paths import WORKLOADS

POSTGRES = Path("/usr/lib/postgresql/15/bin")
Rate = Callable[[], float]


def parallel_build() -> float:
    """Compiles many small C files, with two compilers for each CPU. Returns builds per second."""
    sources = [str(source) for source in sorted(WORKLOADS.glob("*.c"))] * 4 * (os.cpu_count() or 1)
    start = time.monotonic()
    subprocess.run(["xargs", "-n1", f"-P{2 * (os.cpu_count() or 1)}", "cc", "-D_GNU_SOURCE", "-w",
                    "-c", "-o", "/dev/null"], input="\n".join(sources), text=True, check=True)
    return 1 / (time.monotonic() - start)


@contextlib.contextmanager
def postgresql() -> Iterator[Rate]:
    """Starts PostgreSQL, and yields a function that measures its transactions a second with
    pgbench.

    The clients connect over a Unix socket, and fsync is off.
    """
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "nobody")

        def run(program: str, *options: str) -> str:
            return subprocess.check_output([POSTGRES / program, *options], user="nobody", text=True,
                                           cwd=folder, stderr=subprocess.STDOUT, env={
                                               "PGDATA": f"{folder}/data", "PGHOST": folder,
                                               "PGDATABASE": "postgres"})

        run("initdb", "--no-sync")
        run("pg_ctl", "start", "--log=log", "-o", f"-c listen_addresses= -c fsync=off -k {folder}")
        try:
            run("pgbench", "--initialize", "--scale=8")
            yield lambda: float(
                re.findall(r"tps = ([\d.]+)", run("pgbench", "-c8", "-j2", "-T1"))[0])
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
