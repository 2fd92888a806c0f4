"""What `./dev release` makes. Each package for x86-64 is installed on Debian 12 with systemd."""
import shutil
import subprocess

import pytest

from lab import events, kernels, systemd_image
from lab.guest import KERNEL_COMPLAINT, wait_for
from lab.paths import package_file
from lab.scenes import hold
from lab.systemd_guest import SystemdGuest

# For each kind of package, how to install it and how to remove it.
COMMANDS = {
    "deb": ("dpkg --install /lab/lockblame.deb", "dpkg --purge lockblame"),
    # The package requires only /bin/sh, but rpm's database is empty on Debian, hence --nodeps.
    "rpm": ("""test "$(rpm -qp --requires /lab/lockblame.rpm | grep -v ^rpmlib | sort -u)" = /bin/sh
               rpm --install --nodeps /lab/lockblame.rpm""", "rpm --erase lockblame"),
    "tar.gz": ("tar -xf /lab/lockblame.tar.gz; lockblame-*/install.sh /opt/lockblame",
               "systemctl disable --now lockblame"),
}


@pytest.fixture(scope="module")
def host():
    with SystemdGuest(kernels.fetch("6.1"), cpus=2, packages=systemd_image.PLAIN_HOST) as guest:
        guest.run("rm /run/lab/bin/lockblame")  # only what was packaged may run
        yield guest
        assert not KERNEL_COMPLAINT.search(guest.console), guest.console


@pytest.mark.parametrize("ending", COMMANDS)
def test_it_installs_and_reports_an_incident(host, ending):
    install, remove = COMMANDS[ending]
    shutil.copy(package_file(ending), host.shared / f"lockblame.{ending}")
    host.run(install)
    agent = "_PID=" + host.run("systemctl show lockblame --value --property MainPID").strip()
    statuses = wait_for(lambda: host.journal(agent, "LOCKBLAME_TYPE=status"), "the first event")
    assert statuses[0]["lockblame"]["missing"] == []

    played = hold(host, "file", 5000)
    of_the_waiter = (agent, f"LOCKBLAME_WAITER={played.waiter.path}")
    incident = wait_for(lambda: host.journal(*of_the_waiter, "LOCKBLAME_TYPE=incident"),
                        "the incident")[0]
    assert incident["incident"]["state"] == "ongoing"
    assert (incident["lock"]["name"], incident["culprit"]["name"]) == (
        "inode.i_rwsem", played.holder.path)

    host.run(f"{remove}; journalctl --sync; ! pgrep -x lockblame")
    rows = host.journal(*of_the_waiter, f"LOCKBLAME_HOLDER={played.holder.path}",
                        "LOCKBLAME_TYPE=contention")
    assert events.total_ns(rows) == pytest.approx(played.elapsed_ns[0], rel=0.1)


@pytest.mark.parametrize("is_arm64, processor", [(False, "x86-64"), (True, "aarch64")])
def test_the_program_is_static_and_for_its_processor(is_arm64, processor, tmp_path):
    subprocess.run(["dpkg", "--extract", package_file("deb", is_arm64), tmp_path], check=True)
    described = subprocess.check_output(["file", "-b", tmp_path / "usr/bin/lockblame"], text=True)
    assert processor in described and "static" in described
