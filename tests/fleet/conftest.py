"""One cluster serves the whole suite. Kubernetes, Helm and OpenSearch need `micromamba`."""
import json

import pytest

from chart.cluster import API_IN_GUEST, control_plane
from chart.helm import CHART, helm
from delivery.stores import prometheus_scraping
from fleet.node import ClusterNode
from lab import kernels
from lab.guest import KERNEL_COMPLAINT

# The guest has no kube-proxy, so the cluster address of the service `kubernetes` leads nowhere. The
# agent is given the API server's own address instead.
VALUES = {"kubernetesEvents": {"enabled": True},
          "extraEnv": [{"name": "KUBERNETES_SERVICE_HOST", "value": API_IN_GUEST}]}


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    """The cluster's one node, on which the agent runs, installed from the Helm chart."""
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        node = ClusterNode(kernels.fetch("6.12"), cluster)
        with node:
            node.set_up()
            node.join()
            helm("install", "lockblame", CHART, "--create-namespace", "--namespace=lockblame",
                 "--kubeconfig", cluster.config, values=VALUES)
            node.kubectl("patch", "--namespace=lockblame", "daemonset/lockblame", "--patch",
                         json.dumps({"spec": {"template": {"spec": {"hostNetwork": True}}}}))
            node.run_agent()
            yield node
            assert not KERNEL_COMPLAINT.search(node.console), node.console


@pytest.fixture(scope="session")
def prometheus(node, tmp_path_factory):
    with prometheus_scraping(node.metrics_port, tmp_path_factory.mktemp("prometheus")) as server:
        yield server
        rules = [rule for group in server.ask("rules")["groups"] for rule in group["rules"]]
        assert [rule for rule in rules if rule["health"] != "ok"] == []
