"""Real cgroups with made-up runtime files. `./dev test runtimes` runs the real runtimes."""
import secrets

import pytest

from lab import events
from lab.guest import CGROUPS
from lab.trace import UNFOLDED, Trace

ONE_WINDOW = (*UNFOLDED, "--interval", "30m", "--runtime-root", "docker=/tmp/docker")


def new_container(guest, name):
    """Writes a container's config.v2.json. Returns its cgroup's directory, which is not made."""
    full_id = secrets.token_hex(32)
    guest.run(f"""mkdir -p /tmp/docker/containers/{full_id} {CGROUPS}/docker
                  echo '{{"Name":"/{name}"}}' > /tmp/docker/containers/{full_id}/config.v2.json""")
    return f"{CGROUPS}/docker/{full_id}"


def wait_in(guest, cgroup):
    guest.run(f"mkdir -p {cgroup}; lockload hold pipe 100 {cgroup} {cgroup}; rmdir {cgroup}")


def waiters(trace):
    return set(events.time_by(trace.rows({"waiter.process.name": "waiter"}), "waiter.name"))


def test_a_cgroup_that_came_and_went_unseen_is_named(guest):
    brief = new_container(guest, "brief")
    with Trace(guest, *ONE_WINDOW) as trace:
        trace.job.signal("STOP")
        wait_in(guest, brief)
        trace.job.signal("CONT")
    assert waiters(trace) == {"brief"}


@pytest.mark.kernels("6.12")
def test_selectors_hold_for_workloads_that_start_later(guest):
    with Trace(guest, *ONE_WINDOW, "--container", "web-*,wbe",
               "--exclude-container", "*-canary") as trace:
        assert "--container web-*" in trace.status["workloads"]["unmatched"]
        for name in ["web-1", "web-canary", "db"]:
            wait_in(guest, new_container(guest, name))
    assert waiters(trace) == {"web-1"}
    assert trace.status["workloads"]["unmatched"] == ["--container wbe"]


@pytest.mark.kernels("6.12")
def test_a_fifo_for_a_file_costs_only_that_name(guest):
    piped = new_container(guest, "piped")
    full_id = piped.rpartition("/")[2]
    guest.run(f"""cd /tmp/docker/containers/{full_id}; rm config.v2.json; mkfifo config.v2.json
                  mkdir {piped}""")
    with Trace(guest, *ONE_WINDOW) as trace:
        assert trace.status["workloads"]["unnamed"] >= 1
        wait_in(guest, piped)
        wait_in(guest, new_container(guest, "web"))
    assert waiters(trace) == {full_id[:12], "web"}


@pytest.mark.kernels("6.12")
def test_inside_a_node_container_paths_are_the_nodes_own(guest):
    node = new_container(guest, "kind-worker")
    web = new_container(guest, "web").removeprefix(CGROUPS)
    guest.run(f"mkdir {node}")
    remount = f'umount {CGROUPS}; mount -t cgroup2 node {CGROUPS}; exec "$@"'
    (guest.shared / "enter.sh").write_text(f"""echo $$ > {node}/cgroup.procs
        exec unshare --cgroup --mount sh -ec '{remount}' - "$@" """)
    with Trace(guest, *ONE_WINDOW, prefix="sh /lab/enter.sh") as trace:
        guest.run(f"mkdir -p {node}{web}; lockload hold pipe 100 {node}{web} {node}{web}")
    assert waiters(trace) == {"web"}
    assert trace.rows({"waiter.name": "web"})[0]["waiter"]["cgroup"]["path"] == web
