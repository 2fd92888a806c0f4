from lab.systemd_guest import AS_ALICE, IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import ONE_WINDOW, RUN, WAIT, assert_waited

PODMAN = {"waiter.container.runtime": "podman", "waiter.container.image.name": IMAGE}


def test_podman(host):
    host.use_podman()
    with Trace(host, *ONE_WINDOW) as trace:
        waited = host.run(f"podman {RUN} --rm --name db {IMAGE} {WAIT}", SLOW_S)
    assert_waited(trace.events, "db", waited, PODMAN)


def test_rootless_podman(host):
    host.use_rootless_podman()
    with Trace(host, *ONE_WINDOW) as trace:
        waited = host.run(f"{AS_ALICE} podman {RUN} --rm --name photos {IMAGE} {WAIT}", SLOW_S)
    assert_waited(trace.events, "photos", waited, PODMAN)


def test_podman_inside_a_unit_as_a_quadlet_runs_it(host):
    host.use_podman()
    with Trace(host, *ONE_WINDOW, "--unit", "ledger") as trace:
        waited = host.run(f"""systemd-run --quiet --pipe --unit ledger --property Delegate=yes \
            podman {RUN} --rm --cgroups split --name books {IMAGE} {WAIT} | cat""", SLOW_S)
    assert_waited(trace.events, "books", waited, {**PODMAN, "waiter.unit": "ledger.service"})
