"""Records the sample events again, in a guest: PYTHONPATH=tests python3 -m views.record [shop]

With `shop` it records only shop.jsonl, which the manual's pictures show. Tests expect exact figures
from the other samples, so recording those again means updating the tests.
"""
import hashlib
import json
import shlex
import sys
import time

from lab import kernels
from lab.guest import CGROUPS, Guest
from lab.stage import PRELUDE
from lab.trace import Trace
from views.samples import BUSY_HOST, INCIDENT, SHOP

# `--kind` leaves out spinlocks. When the host deschedules an emulated CPU that holds one, the guest
# has spinlock waits far longer than a real machine would have.
OPTIONS = ("--interval", "1s", "--host-name", "node-7", "--kind", "mutex,rwsem")


def unit(guest: Guest, name: str) -> str:
    directory = f"{CGROUPS}/system.slice/{name}"
    guest.run(f"mkdir -p {directory}")
    return directory


def container(guest: Guest, name: str) -> str:
    """Fakes a Docker container's cgroup and config.v2.json. Returns the cgroup's directory."""
    identifier = hashlib.sha256(name.encode()).hexdigest()
    config = json.dumps({"Name": f"/{name}", "Config": {"Image": f"shop/{name}:3"}})
    folder = f"/var/lib/docker/containers/{identifier}"
    guest.run(f"mkdir -p {folder}; echo '{config}' > {folder}/config.v2.json")
    return unit(guest, f"docker-{identifier}.scope")


def incident(name: str, culprit: str, victim: str, seconds: int) -> str:
    return f"/run/lab/incidents/{name}.sh {culprit} {victim} {seconds}"


def record(guest: Guest) -> None:
    web, db, api, runner = (container(guest, name) for name in ("web", "db", "api", "ci-runner"))
    backup, monitor = unit(guest, "backup.service"), unit(guest, "monitor.service")
    # Load Python from the slow 9p root first, or that wait would be the sample's first incident.
    guest.run("python3 -ISc 'import mmap, os, time'")
    with Trace(guest, *OPTIONS) as trace:
        guest.run(incident("cgroup_mutex", runner, web, 3))
    INCIDENT.path.write_text(trace.job.stdout)

    with Trace(guest, *OPTIONS) as trace:
        jobs = [guest.start(incident("dir_rwsem", runner, api, 14))]
        time.sleep(3)
        jobs.append(guest.start(incident("mmap_lock", monitor, db, 8)))
        time.sleep(9)
        jobs.append(guest.start(f"lockload hold dir 1500 {monitor} {api}"))
        jobs.append(guest.start(f"lockload hold file 4000 {backup} {web} 4"))
        for job in jobs:
            job.result()
    BUSY_HOST.path.write_text(trace.job.stdout)


def record_shop(guest: Guest) -> None:
    """Records three incidents. In the main one, a backup keeps a database locked while it waits for
    a slow FUSE server. The others are a full log pipe and a CPU quota."""
    web, api, indexer = (container(guest, name) for name in ("web", "api", "indexer"))
    backup, s3fs, shipper = (unit(guest, f"{name}.service")
                             for name in ("backup", "s3fs", "fluent-bit"))
    guest.run(f"""modprobe fuse; mount -t tmpfs none /srv; mount -t tmpfs none /mnt
                  mkdir /srv/shop; mkfifo /srv/shop/access.log
                  echo +cpu | tee {CGROUPS}/{{,system.slice/}}cgroup.subtree_control""")
    connect = 'import sqlite3; db = sqlite3.connect("orders.db", timeout=60, isolation_level=None)'
    programs = {
        s3fs: 'import fuse_server; fuse_server.serve("/mnt/archive", 18, lambda: announce("up"))',
        backup: f"""{connect}; db.execute("create table orders (id)"); wait_for("go")
time.sleep(14)
db.execute("begin immediate"); announce("locked"); os.path.exists("/mnt/archive/slow")
db.execute("commit")""",
        api: f'{connect}; wait_for("locked"); db.execute("insert into orders values (1)")',
        shipper: """log = open("access.log", "rb", 0); wait_for("go"); time.sleep(36)
announce("behind"); time.sleep(7); log.read()""",
        web: 'log = open("access.log", "wb"); wait_for("behind"); log.write(bytes(1 << 18))',
        indexer: f"""wait_for("go"); time.sleep(4)
open("{indexer}/cpu.max", "wb", 0).write(b"50000 100000"); end = time.time() + 16
while time.time() < end: pass"""}
    jobs = {cgroup: guest.start(f"cd /srv/shop; echo 0 > {cgroup}/cgroup.procs; "
                                f"exec python3 -ISc {shlex.quote(PRELUDE + code)}")
            for cgroup, code in programs.items()}
    time.sleep(15)  # so that loading Python is over before the agent starts
    with Trace(guest, "--interval", "1s", "--host-name", "node-7") as trace:
        guest.run("touch /srv/shop/go.done")
        for cgroup in (indexer, api, web):
            jobs[cgroup].result()
        time.sleep(6)
    SHOP.path.write_text(trace.job.stdout)


if __name__ == "__main__":
    with Guest(kernels.fetch("6.12")) as booted:
        if sys.argv[1:] != ["shop"]:
            record(booted)
        record_shop(booted)
