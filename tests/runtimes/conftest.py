"""One systemd guest for the whole suite."""
import pytest

from lab import kernels
from lab.guest import KERNEL_COMPLAINT
from lab.systemd_guest import SystemdGuest


@pytest.fixture(scope="session")
def host():
    with SystemdGuest(kernels.fetch("6.1"), cpus=2) as guest:
        guest.run("sysctl -w vm.unprivileged_userfaultfd=1")  # lockload holds locks with it
        yield guest
        assert not KERNEL_COMPLAINT.search(guest.console), guest.console
