"""The agent inside a container, with private cgroup, pid and mount namespaces."""
import pytest

from lab import events
from lab.guest import CGROUPS
from lab.paths import LOCKBLAME
from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import ONE_WINDOW, RUN, WAIT, assert_waited, known_rows

AGENT_IMAGE = "localhost/agent:1"
HOST_TREES = [CGROUPS, "/var/lib/docker/containers", "/var/lib/containers/storage"]


@pytest.fixture(scope="module", autouse=True)
def agent_image(host):
    host.use_docker()
    host.run(f"docker load < {host.image_archive(AGENT_IMAGE, LOCKBLAME)}", SLOW_S)


def sidecar(trees):
    """A `prefix` for Trace that runs the agent in a container, with the host's `trees` under /host.

    Debian 12's Docker does not know CAP_BPF, so the agent gets CAP_SYS_ADMIN, which includes it.
    """
    mounts = " ".join(f"--volume {tree}:/host{tree}:ro" for tree in trees)
    return (f"docker {RUN} --rm --cgroupns private --read-only --cap-drop ALL "
            f"--cap-add SYS_ADMIN --cap-add SYSLOG {mounts} {AGENT_IMAGE}")


def test_a_sidecar_names_its_neighbours(host):
    host.use_podman()
    shop = host.run(f"docker {RUN} --detach --name shop {IMAGE}", SLOW_S).strip()
    options = ["--host-root", "/host", "--host-name", "node-7", "--container", "shop"]
    with Trace(host, *ONE_WINDOW, *options, prefix=sidecar(HOST_TREES)) as trace:
        noisy = host.run(f"podman {RUN} --detach --name noisy {IMAGE}", SLOW_S).strip()
        waited = host.run(f"""lockload hold pipe 400 \
            {CGROUPS}/machine.slice/libpod-{noisy}.scope/container \
            {CGROUPS}/system.slice/docker-{shop}.scope""")
    assert_waited(trace.events, "shop", waited, {
        "host.name": "node-7", "relation": "neighbour", "holder.name": "noisy",
        "waiter.cgroup.path": f"/system.slice/docker-{shop}.scope"})
    assert set(events.time_by(trace.rows(), "waiter.name")) == {"shop"}


def test_a_sidecar_without_the_hosts_trees_says_so_and_guesses_nothing(host):
    with Trace(host, *ONE_WINDOW, prefix=sidecar([])) as trace:
        host.run(WAIT)
    assert any("--host-root" in spot for spot in trace.status["blind_spots"])
    waiter = events.heaviest(known_rows(trace.events, {}))["waiter"]
    assert waiter["name"] == f"cgroup:{waiter['cgroup']['id']}"
