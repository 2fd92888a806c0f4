import json
import shutil

import pytest

from lab import events
from lab.guest import CGROUPS, wait_for
from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import ONE_WINDOW, WAIT, assert_waited

POD = {
    "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "api", "namespace": "prod"},
    "spec": {"hostNetwork": True, "containers": [
        {"name": "server", "image": IMAGE, "imagePullPolicy": "Never",
         "command": ["sh", "-c", f"{WAIT}; exec sleep 1000000"]},
        {"name": "log-shipper", "image": IMAGE, "imagePullPolicy": "Never"}]},
}


def identify_all(host, options=""):
    lines = host.run(f"{{ find {CGROUPS} -type d || true; }} | lockblame identify {options}")
    return {workload["name"]: workload for workload in map(json.loads, lines.splitlines())}


def test_a_plain_containerd_task(host):
    host.use_containerd()
    with Trace(host, *ONE_WINDOW) as trace:
        waited = host.run(f"ctr run --rm {IMAGE} render {WAIT}", SLOW_S)
    assert_waited(trace.events, "render", waited, {"waiter.container.runtime": "containerd"})


@pytest.fixture(scope="module")
def pod(host):
    """Starts an agent that filters for the pod, and then the pod, which begins with a known wait.

    Returns the agent's events, and the length of that wait in ns as the pod printed it.
    """
    if not shutil.which("micromamba"):
        pytest.skip("the kubelet comes from conda-forge, which needs micromamba")
    host.use_kubelet()
    with Trace(host, *ONE_WINDOW, "--namespace", "prod", "--pod", "api-*") as trace:
        host.add_static_pod(POD)
        log = "cat /var/log/containers/api-guest_prod_server-*.log || true"
        waited = wait_for(lambda: host.run(log), "the pod's wait", SLOW_S).split()[-1]
        # The kubelet adds a link in /var/log/containers when a container has started. Wait for the
        # second container's link, since stopping the kubelet earlier would cancel its start.
        wait_for(lambda: "log-shipper" in host.run("ls /var/log/containers"), "the whole pod")
    # The pod keeps running without the kubelet, which would only use up the guest's CPUs.
    host.run("systemctl stop kubelet")
    return trace.events, waited


def test_a_static_pod_is_selected_from_its_first_wait(pod):
    rows, waited = pod
    assert_waited(rows, "prod/api-guest/server", waited, {
        "waiter.k8s.namespace.name": "prod", "waiter.k8s.pod.name": "api-guest",
        "waiter.k8s.pod.qos": "besteffort", "waiter.k8s.container.name": "server",
        "waiter.container.runtime": "containerd", "waiter.container.image.name": IMAGE})
    contention = events.select(rows, {"type": "contention"})
    assert set(events.time_by(contention, "waiter.k8s.namespace.name")) == {"prod"}


@pytest.mark.usefixtures("pod")
def test_two_containers_of_a_pod(host):
    known = identify_all(host)
    server, shipper = known["prod/api-guest/server"], known["prod/api-guest/log-shipper"]
    with Trace(host, *ONE_WINDOW, "--pod-uid", server["k8s"]["pod"]["uid"]) as trace:
        waited = host.run("lockload hold pipe 400 " + " ".join(
            CGROUPS + workload["cgroup"]["path"] for workload in [shipper, server]))
    assert_waited(trace.events, server["name"], waited,
                  {"relation": "pod", "holder.name": shipper["name"]})
    assert known["prod/api-guest"]["role"] == "sandbox"


@pytest.mark.usefixtures("pod")
def test_the_kubelets_log_links_stand_in_for_containerds_files(host):
    shipper = identify_all(host, "--runtime-root containerd=/absent")["prod/api-guest/log-shipper"]
    assert "image" not in shipper["container"]


@pytest.mark.usefixtures("pod")
def test_a_pods_labels_and_owner_come_from_containerds_database(host):
    """The kubelet appends the node's name to a static pod's name. With a node named x2x4q, this
    pod's name looks like one that a Deployment named web would generate."""
    host.run("rm /etc/kubernetes/manifests/api.json")
    labels = {"app": "shop", "pod-template-hash": "5d4f8b7c9d"}
    spec = {**POD["spec"], "containers": POD["spec"]["containers"][1:]}
    host.add_static_pod({**POD, "spec": spec,
                         "metadata": {"name": "web-5d4f8b7c9d", "labels": labels}})
    host.run("systemd-run --unit renamed kubelet --config /etc/kubernetes/kubelet.json "
             "--hostname-override x2x4q")
    wait_for(lambda: "x2x4q" in host.run("ls /var/log/containers"), "the pod", SLOW_S)
    host.run("systemctl stop renamed")
    shipper = identify_all(host, "--label app")["default/web-5d4f8b7c9d-x2x4q/log-shipper"]
    assert shipper["k8s"]["owner"] == {"kind": "Deployment", "name": "web"}
    assert shipper["labels"] == {"app": "shop"}
    with Trace(host, *ONE_WINDOW, "--owner", "deployment/web") as trace:
        waited = host.run(f"lockload hold pipe 400 - {CGROUPS}{shipper['cgroup']['path']}")
    assert_waited(trace.events, shipper["name"], waited, {"waiter.k8s.owner.name": "web"})
