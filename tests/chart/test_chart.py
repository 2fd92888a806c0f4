"""The chart and the manifests, against Kubernetes's own API server and controllers."""
import json
import subprocess
import uuid

import pytest
import yaml

from chart.cluster import control_plane
from chart.helm import CHART, helm, template
from chart.manifests import MANIFESTS, manifests
from lab.guest import wait_for
from lab.paths import LOCKBLAME

EVERYTHING = {
    "podMonitor": {"enabled": True}, "prometheusRule": {"enabled": True},
    "dashboard": {"enabled": True}, "openShift": True, "priorityQuota": False, "hostPID": True,
    "appArmorProfile": {"type": "Unconfined"}, "extraCapabilities": ["SYS_PTRACE"],
    "otlp": {"endpoint": "http://collector:4318", "variablesSecret": "otlp",
             "resourceAttributes": {"team": "a,b c"}},
    "clusterName": "eu-1", "kubernetesEvents": {"enabled": True, "nameOtherNamespaces": True},
    "filters": {"exclude-namespace": ["kube-*", "ci"], "owner": ["web"]},
    "options": {"interval": "30s", "max-rows": 1000000, "label": ["app"]},
}
NODES = {"intel": {"kubernetes.io/arch": "amd64"}, "graviton": {"kubernetes.io/arch": "arm64"},
         "mainframe": {"kubernetes.io/arch": "s390x"},
         "fargate": {"kubernetes.io/arch": "amd64", "eks.amazonaws.com/compute-type": "fargate"}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        for name, labels in NODES.items():
            cluster.call("/api/v1/nodes", {"metadata": {
                "name": name, "labels": {"kubernetes.io/os": "linux", **labels}}})
        # The chart makes objects of two kinds that the Prometheus Operator defines. Define
        # stand-ins for those kinds, which accept any fields.
        for kind in "PodMonitor", "PrometheusRule":
            plural = kind.lower() + "s"
            cluster.call("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
                "metadata": {"name": f"{plural}.monitoring.coreos.com"},
                "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced",
                         "names": {"kind": kind, "plural": plural},
                         "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
                             "openAPIV3Schema": {
                                 "type": "object",
                                 "x-kubernetes-preserve-unknown-fields": True}}}]}})
        yield cluster


def pods(cluster, namespace, count):
    def made():
        found = cluster.call(f"/api/v1/namespaces/{namespace}/pods")["items"]
        return len(found) >= count and found
    return wait_for(made, f"{count} pods in {namespace}")


def may(cluster, verb, resource):
    return cluster.call("/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": {
        "user": "system:serviceaccount:watch:lockblame",
        "resourceAttributes": {"namespace": "shop", "verb": verb, "resource": resource},
    }})["status"]["allowed"]


def pod_spec(values):
    (daemonset,) = (each for each in yaml.safe_load_all(template(values))
                    if each["kind"] == "DaemonSet")
    return daemonset["spec"]["template"]["spec"]


def test_it_lints_and_the_plain_manifests_are_made_from_it():
    helm("lint", "--strict", CHART, values=EVERYTHING)
    assert MANIFESTS.read_text() == manifests(), "run ./dev generate"


def test_it_installs_with_everything_on_and_upgrades(cluster):
    where = ["--kubeconfig", cluster.config, "--namespace", "watch"]
    helm("install", "lockblame", CHART, "--create-namespace", *where, values=EVERYTHING)
    agents = pods(cluster, "watch", 2)
    nodes = {pod["spec"]["affinity"]["nodeAffinity"]
             ["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"][0]
             ["matchFields"][0]["values"][0] for pod in agents}
    assert nodes == {"intel", "graviton"}
    assert agents[0]["spec"]["priority"] > 2_000_000_000
    monitoring = "/apis/monitoring.coreos.com/v1/namespaces/watch"
    monitor = cluster.call(f"{monitoring}/podmonitors/lockblame")["spec"]
    assert monitor["selector"]["matchLabels"].items() <= agents[0]["metadata"]["labels"].items()
    assert monitor["podMetricsEndpoints"][0]["port"] == (
        agents[0]["spec"]["containers"][0]["ports"][0]["name"])
    assert cluster.call(f"{monitoring}/prometheusrules/lockblame")["spec"] == yaml.safe_load(
        (CHART / "files/alerts.yaml").read_text())
    stored = cluster.call("/api/v1/namespaces/watch/configmaps/lockblame")["data"]
    assert json.loads(stored["lockblame.json"])["panels"]
    rights = {(verb, resource) for verb in ("create", "patch", "get", "list", "delete")
              for resource in ("events", "pods", "secrets") if may(cluster, verb, resource)}
    assert rights == {("create", "events"), ("patch", "events")}
    helm("upgrade", "lockblame", CHART, *where, values={"runtime": "k3s", "priorityQuota": True})
    assert not cluster.call(f"{monitoring}/podmonitors")["items"]
    helm("uninstall", "lockblame", *where)


def test_the_api_server_takes_the_plain_manifests_and_the_sidecar(cluster):
    namespace, policy, account, daemonset = yaml.safe_load_all(MANIFESTS.read_text())
    strict = "?fieldValidation=Strict"
    cluster.call(f"/api/v1/namespaces{strict}", namespace)
    cluster.call(f"/api/v1/namespaces/lockblame/serviceaccounts{strict}", account)
    cluster.call(f"/apis/networking.k8s.io/v1/namespaces/lockblame/networkpolicies{strict}", policy)
    cluster.call(f"/apis/apps/v1/namespaces/lockblame/daemonsets{strict}", daemonset)
    assert len(pods(cluster, "lockblame", 2)) == 2
    sidecar = yaml.safe_load(MANIFESTS.with_name("sidecar.yaml").read_text())
    sidecar["spec"]["containers"][0]["resources"] = {"limits": {"cpu": "1", "memory": "1Gi"}}
    made = cluster.call(f"/api/v1/namespaces/lockblame/pods{strict}", sidecar)
    assert made["status"]["qosClass"] == "Guaranteed"


def test_the_agent_takes_the_options_that_the_chart_writes():
    arguments = pod_spec(EVERYTHING)["containers"][0]["args"]
    assert {"--exclude-namespace=kube-*", "--max-rows=1000000"} <= set(arguments)
    without_paths = [each for each in arguments if "host-root" not in each and "unix" not in each]
    subprocess.run([LOCKBLAME, *without_paths, "--check-config"], check=True, env={
        "KUBERNETES_SERVICE_HOST": "10.96.0.1", "KUBERNETES_SERVICE_PORT": "443"})


def test_the_cluster_can_be_named():
    variables = {each["name"]: each.get("value")
                 for each in pod_spec(EVERYTHING)["containers"][0]["env"]}
    assert variables["OTEL_RESOURCE_ATTRIBUTES"] == (
        "k8s.node.name=$(NODE_NAME),k8s.cluster.name=eu-1,team=a%2Cb%20c")


def test_by_default_only_the_scraper_is_let_in_and_the_agent_has_no_rights():
    made = {each["kind"]: each for each in yaml.safe_load_all(template())}
    assert made.keys() == {"NetworkPolicy", "ServiceAccount", "DaemonSet"}
    policy, pod = made["NetworkPolicy"]["spec"], made["DaemonSet"]["spec"]["template"]
    assert policy["podSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert policy["ingress"] == [{
        "from": [{"namespaceSelector": {
            "matchLabels": {"kubernetes.io/metadata.name": "monitoring"}}}],
        "ports": [{"port": 9464, "protocol": "TCP"}]}]
    assert pod["spec"]["automountServiceAccountToken"] is False


@pytest.mark.parametrize("values, named", [
    ({"runtime": "k4s"}, "runtime"), ({"podMonitr": {}}, "podMonitr"),
    ({"filters": {"namespaces": ["a"]}}, "namespaces"), ({"metrics": {"port": 0}}, "port")])
def test_a_wrong_value_is_named(values, named):
    with pytest.raises(RuntimeError, match=named):
        template(values)


@pytest.mark.parametrize("runtime", ["containerd", "k3s", "rke2", "k0s", "microk8s", "cri-o"])
def test_the_agent_looks_where_the_chart_mounts_a_runtime(runtime, tmp_path):
    for mount in pod_spec({"runtime": runtime})["containers"][0]["volumeMounts"]:
        (tmp_path / mount["mountPath"][1:]).mkdir(parents=True)
    container = "a" * 64
    for folder in tmp_path.rglob("io.containerd.runtime.v2.task"):
        (folder / "k8s.io" / container).mkdir(parents=True)
        (folder / "k8s.io" / container / "config.json").write_text(
            '{"annotations": {"io.kubernetes.cri.sandbox-name": "web"}}')
    for folder in tmp_path.rglob("overlay-containers"):
        (folder / container / "userdata").mkdir(parents=True)
        (folder / container / "userdata/config.json").write_text(
            '{"annotations": {"io.kubernetes.pod.name": "web"}}')
    scope = ("crio-" if runtime == "cri-o" else "") + container
    named = subprocess.check_output([LOCKBLAME, "identify", "--host-root", tmp_path / "host"],
                                    input=f"/kubepods/pod{uuid.uuid4()}/{scope}\n", text=True)
    assert json.loads(named)["k8s"]["pod"]["name"] == "web"


def test_the_owner_is_that_of_the_pod_that_each_controller_makes(cluster, tmp_path):
    cluster.call("/api/v1/namespaces", {"metadata": {"name": "shop"}})
    owners = {"web": "Deployment", "db": "StatefulSet", "logs": "DaemonSet", "import": "Job",
              "copies": "ReplicaSet", "w" * 60: "Deployment"}
    for name, kind in owners.items():
        spec = {"template": {"metadata": {"labels": {"app": name}}, "spec": {
            "containers": [{"name": "main", "image": "none"}],
            "tolerations": [{"operator": "Exists"}],
            "restartPolicy": "Never" if kind == "Job" else "Always"}}}
        if kind != "Job":
            spec["selector"] = {"matchLabels": {"app": name}}
        cluster.call(f"/apis/{'batch' if kind == 'Job' else 'apps'}/v1/namespaces/shop/"
                     f"{kind.lower()}s", {"metadata": {"name": name}, "spec": spec})
    wait_for(lambda: len({pod["metadata"]["labels"]["app"]
                          for pod in pods(cluster, "shop", 1)}) == len(owners), "every pod")
    found = {}
    for pod in (each["metadata"] for each in pods(cluster, "shop", 1)):
        labels = {**pod["labels"], "io.kubernetes.pod.name": pod["name"],
                  "io.kubernetes.pod.namespace": "shop", "io.kubernetes.container.name": "POD"}
        file = tmp_path / f"run/containers/storage/overlay-containers/{'a' * 64}/userdata"
        file.mkdir(parents=True, exist_ok=True)
        (file / "config.json").write_text(
            json.dumps({"annotations": {"io.kubernetes.cri-o.Labels": json.dumps(labels)}}))
        named = subprocess.check_output([LOCKBLAME, "identify", "--host-root", tmp_path], text=True,
                                        input=f"/kubepods/pod{pod['uid']}/crio-{'a' * 64}\n")
        found[pod["labels"]["app"]] = json.loads(named)["k8s"].get("owner")
    # lockblame works out a pod's owner from the pod's name and labels. It can find none for
    # "copies", since a ReplicaSet without a Deployment adds no label to its pods. Nor can it for
    # the long name, which the API server cuts short in the pod's name.
    assert found == {name: None if name in ("copies", "w" * 60) else {"kind": kind, "name": name}
                     for name, kind in owners.items()}
