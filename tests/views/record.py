"""Records the samples again, in a guest: PYTHONPATH=tests python3 -m views.record"""
import hashlib
import json
import time

from lab import kernels
from lab.guest import CGROUPS, Guest
from lab.trace import Trace
from views.samples import BUSY_HOST, INCIDENT

# Emulated CPUs that lose their real one make spinlock waits that no host would show.
OPTIONS = ("--interval", "1s", "--host-name", "node-7", "--kind", "mutex,rwsem")


def unit(guest: Guest, name: str) -> str:
    directory = f"{CGROUPS}/system.slice/{name}"
    guest.run(f"mkdir -p {directory}")
    return directory


def container(guest: Guest, name: str) -> str:
    """A cgroup and a file of names, laid out as Docker does it."""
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
    guest.run("python3 -ISc 'import mmap, os, time'")  # else loading it is the first incident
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


if __name__ == "__main__":
    with Guest(kernels.fetch("6.12")) as booted:
        record(booted)
