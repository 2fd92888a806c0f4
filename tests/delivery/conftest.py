"""One boot serves the whole suite. OpenSearch, Compose and the kubelet need `micromamba`."""
import pytest
import yaml

from delivery.node import PACKAGING, Node
from lab import kernels
from lab.guest import KERNEL_COMPLAINT
from lab.systemd_guest import IMAGE, SLOW_S


def pytest_addoption(parser):
    parser.addoption("--kernel", default="7.3", choices=kernels.SUPPORTED)


@pytest.fixture(scope="session")
def node(request):
    node = Node(kernels.fetch(request.config.getoption("kernel")))
    with node:
        node.set_up()
        yield node
        assert not KERNEL_COMPLAINT.search(node.console), node.console


@pytest.fixture
def service(node):
    """The node with the package freshly installed, and purged after the test."""
    node.run("dpkg --install /lab/lockblame.deb")
    yield node
    node.run("dpkg --purge lockblame")


@pytest.fixture(scope="session")
def backup(node):
    """The cgroup of a Docker container of that name."""
    return node.docker_container("backup", "--label a=2024-01-01 --label a.b=1")


@pytest.fixture(scope="session")
def kubelet(node):
    node.use_kubelet()
    node.run("ctr --namespace k8s.io images import /lab/lockblame-image.tar", SLOW_S)
    return node


@pytest.fixture(scope="session")
def web_pod(kubelet):
    """The cgroup of `app` in the sidecar's example pod, which runs as shop/web-guest."""
    pod = yaml.safe_load((PACKAGING / "kubernetes/sidecar.yaml").read_text())
    pod["metadata"]["namespace"] = "shop"
    pod["spec"]["hostNetwork"] = True
    pod["spec"]["containers"][0].update(image=IMAGE, command=["sleep", "9999"])
    kubelet.add_static_pod(pod)
    return kubelet.cgroup_of(kubelet.await_pod_log("web", "app")[-68:-4])
