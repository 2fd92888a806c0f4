"""A host that only does its work has no incident. The agent has its default settings."""
import contextlib

import pytest

from lab import events
from lab.scenes import inside, of, running
from lab.trace import Trace

POSTGRES = "/usr/lib/postgresql/15/bin"
AS_NOBODY = "setpriv --reuid nobody --regid nogroup --clear-groups"


@pytest.fixture
def real_programs(guest):
    if guest.kernel.is_arm64:
        pytest.skip("the user space for arm64 has no compiler, PostgreSQL or Redis")


@pytest.fixture
def data(guest, real_programs):
    """A new ext4 on the guest's slow disk."""
    folder = guest.run("modprobe -a virtio_blk ext4 crc32c_generic || true; mktemp -d").strip()
    guest.run(f"""mkfs.ext4 -qF -E nodiscard,lazy_itable_init,lazy_journal_init /dev/vda 512M
                  mount -o noinit_itable /dev/vda {folder}; chown nobody {folder}""")
    yield folder
    guest.run(f"umount {folder}")


@contextlib.contextmanager
def without_an_incident(guest):
    with Trace(guest) as trace:
        yield trace
    assert [event["message"] for event in trace.incidents()] == []
    verdict = trace.verdict()
    assert (verdict["significant"], verdict["incidents"]) == (False, 0), verdict


def test_an_idle_host(guest):
    with running(guest, inside(guest.cgroup("idle"), "lockload storm nap 3600 2")):
        with without_an_incident(guest):
            guest.run("sleep 22")


def test_a_parallel_build_beside_an_idle_neighbour(guest, real_programs):
    build, idle = guest.cgroup("build"), guest.cgroup("idle")
    folder = guest.run("mktemp -d").strip()
    guest.run(f"""cd {folder}; echo '#include <stdio.h>
                  int main(void) {{ return puts("built"); }}' > main.c; gcc -O2 -c main.c""")
    compile_all = f"bash -c 'seq 48 | xargs -P8 -I@ gcc -O2 -c {folder}/main.c -o {folder}/@.o'"
    with running(guest, inside(idle, "lockload storm nap 3600 2")):
        with without_an_incident(guest) as trace:
            guest.run(inside(build, compile_all))
    assert trace.rows(of(build))


def test_a_service_that_is_throttled_in_2_percent_of_its_periods(guest):
    service = guest.cgroup("service")
    # One burst in every 5 s is longer than the quota of a period.
    work = ("python3 -ISc 'import time\nfor n in range(200):\n"
            "    until = time.thread_time() + (.002 if n % 50 else .13)\n"
            "    while time.thread_time() < until: pass\n    time.sleep(.1)'")
    guest.run(f"echo 60000 100000 > {service}/cpu.max")
    with without_an_incident(guest):
        guest.run(inside(service, work))
    assert "nr_throttled 0\n" not in guest.run(f"cat {service}/cpu.stat")


def test_postgresql_under_pgbench(guest, data, figure):
    server, client = guest.cgroup("postgres"), guest.cgroup("pgbench")
    run = f"{AS_NOBODY} env -C {data} PGDATA={data}/db PGHOST={data} PGDATABASE=postgres {POSTGRES}"
    guest.run(f"{run}/initdb --no-sync", timeout=600)
    guest.run(inside(server, f"{run}/pg_ctl start -l log -o '-c listen_addresses= -k {data}'"))
    try:
        guest.run(f"{run}/pgbench --initialize --scale=2; {run}/pgbench -T2; sync", timeout=600)
        with without_an_incident(guest) as trace:
            guest.run(inside(client, f"{run}/pgbench -c8 -j2 -T22"))
    finally:
        guest.run(f"{run}/pg_ctl stop --mode=immediate")
    waited_s = events.total_ns(trace.blocking(of(server))) / 1e9
    figure(f"PostgreSQL waited {waited_s:.1f} s for its disk in 22 s, with no incident")
    assert waited_s > 1


def test_redis_syncing_alone_on_its_disk(guest, data):
    server, client = guest.cgroup("redis"), guest.cgroup("client")
    socket = f"{data}/redis.sock"
    # redis-check-rdb is the same program as the Redis server, and acts as the server when its name
    # is redis-server. `inside` runs the command with `exec`, whose option -a sets that name. The
    # package redis-server is not used, since it would start a service on the builder's machine.
    redis = (f"-a redis-server redis-check-rdb --port 0 --unixsocket {socket} --dir {data} "
             "--appendonly yes --appendfsync always")
    benchmark = f"redis-benchmark -s {socket} -t set -c 4 -q"
    with running(guest, inside(server, redis)):
        guest.run(f"until [ -S {socket} ]; do sleep 0.1; done; {benchmark} -n 8")
        with without_an_incident(guest) as trace:
            with running(guest, inside(client, f"{benchmark} -l")):
                guest.run("sleep 12")
    assert events.total_ns(trace.blocking(of(server))) > 2e9
    assert "in bulk" not in trace.verdict()["message"]
