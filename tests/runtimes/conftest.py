"""One systemd guest for the whole suite."""
import pytest

from lab import kernels
from lab.guest import KERNEL_COMPLAINT
from lab.systemd_guest import SystemdGuest


@pytest.fixture(scope="session")
def host():
    with SystemdGuest(kernels.fetch("6.1"), cpus=2) as guest:
        # To keep a lock held, lockload stalls in a page fault. It needs userfaultfd for that.
        guest.run("sysctl -w vm.unprivileged_userfaultfd=1")
        yield guest
        assert not KERNEL_COMPLAINT.search(guest.console), guest.console
