"""A guest with systemd that stands for an operator's machine, on which lockblame is installed."""
import json
import shutil
import time
from typing import Any, Callable, Iterable

from delivery.programs import free_port
from lab import events
from lab.events import Event
from lab.guest import CGROUPS, Value, wait_for
from lab.kernels import Kernel
from lab.paths import BUILD, ROOT, package_file
from lab.systemd_guest import SLOW_S, SystemdGuest

PACKAGING = ROOT / "packaging"
CONFIG = "/etc/lockblame/lockblame.toml"
# These addresses are on the guest's private QEMU network, which reaches nothing outside the guest
# but the ports that Node forwards.
METRICS_ADDRESS = "10.0.2.15:9464"
STORE_HOST = "10.0.2.100"


def until(probe: Callable[[], Value | None], what: str, timeout: float = SLOW_S) -> Value:
    """Like `wait_for`, but pauses 3 s between calls of `probe`.

    Each call uses the guest's CPUs, and so slows down the very thing that is being waited for.
    """
    def paced() -> Value | None:
        value = probe()
        time.sleep(0 if value else 3)
        return value
    return wait_for(paced, what, timeout)


class Node(SystemdGuest):
    """A guest with systemd, and with ports forwarded in both directions.

    `metrics_port` on the host leads to METRICS_ADDRESS in the guest. STORE_HOST:9200 in the guest
    leads to `store_port` on the host, where a test runs OpenSearch. After `set_up`, the guest's
    /lab has lockblame.deb and lockblame-image.tar.
    """

    def __init__(self, kernel: Kernel, more_forwards: Iterable[str] = ()):
        self.metrics_port, self.store_port = free_port(), free_port()
        network = ",".join([
            "user,model=virtio-net-pci,restrict=on",
            f"hostfwd=tcp:127.0.0.1:{self.metrics_port}-{METRICS_ADDRESS}",
            f"guestfwd=tcp:{STORE_HOST}:9200-cmd:socat - TCP:127.0.0.1:{self.store_port}",
            *more_forwards])
        super().__init__(kernel, cpus=2, memory_mb=3072, qemu=["-nic", network],
                         append="net.ifnames=0")

    def set_up(self) -> None:
        shutil.copy(package_file("deb"), self.shared / "lockblame.deb")
        shutil.copy(BUILD / "lockblame-image.tar", self.shared)
        self.run("""rm /run/lab/bin/lockblame  # only what was packaged may run
                    modprobe virtio_net
                    ip address add 10.0.2.15/24 dev eth0; ip link set eth0 up""")

    def configure(self, **options: Any) -> None:
        """Restarts the service with these keys as its whole configuration."""
        self.write(CONFIG, "".join(f"{key.replace('_', '-')} = {json.dumps(value)}\n"
                                   for key, value in options.items()))
        self.run("systemctl reset-failed; systemctl restart lockblame")

    def cgroup_of(self, container_id: str) -> str:
        return self.run(f"find {CGROUPS} -name '*{container_id}.scope' ! -name '*conmon*'").strip()

    def docker_container(self, name: str, options: str = "") -> str:
        """Starts a Docker container that only sleeps, and returns its cgroup's directory."""
        self.use_docker()
        return self.cgroup_of(self.run(
            f"docker run -d --network none --name {name} {options} localhost/lab:1 sleep 9999",
            SLOW_S).strip())

    def await_pod_log(self, pod: str, container: str) -> str:
        """Waits for the kubelet's link to the container's log, and returns the link's path.

        The path ends in the container's id, followed by `.log`.
        """
        return until(lambda: self.run(
            f"ls /var/log/containers/{pod}-guest_*_{container}-*.log 2> /dev/null || true").strip(),
            f"the container {container} of {pod}")

    def pod_events(self, pod: str) -> list[Event]:
        log = self.await_pod_log(pod, "lockblame")
        return events.parse(self.run(f"sed -n 's/^[^ ]* stdout F //p' {log}"))

    def known_wait(self, holder: str, waiter: str, kind: str = "pipe") -> int:
        """Makes `waiter` wait about 1 s for a lock that `holder` has. Returns the wait in ns."""
        return int(self.run(f"lockload hold {kind} 1000 {holder} {waiter}"))
