import pytest

from lab.systemd_guest import SLOW_S
from lab.trace import Trace
from runtimes.known_wait import ONE_WINDOW, WAIT, assert_waited

ROOT = "/var/lib/machines/tree"
COMMANDS = {
    "build-box": f"systemd-nspawn -qP -M build-box -D {ROOT} --system-call-filter=userfaultfd",
    "orchard": f"lxc-start -F -n orchard -f /dev/null -s lxc.rootfs.path={ROOT} "
               "-s lxc.console.path=none -s lxc.apparmor.profile=unconfined --",
    "backup.service": "systemd-run -q --pipe --unit backup",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_machines_and_units_are_named_by_their_paths(host, name):
    host.run(f"""mkdir -p {ROOT}/{{tmp,dev,proc}}
                 install -D /run/lab/bin/lockload {ROOT}/usr/bin/lockload
                 install /run/lab/bin/lockload /usr/bin""")
    with Trace(host, *ONE_WINDOW) as trace:
        waited = host.run(f"{COMMANDS[name]} {WAIT} | cat", SLOW_S)
    role = "host" if name.endswith(".service") else "container"
    assert_waited(trace.events, name, waited, {"waiter.role": role})
