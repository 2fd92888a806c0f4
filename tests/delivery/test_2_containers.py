"""Runs the container image under Compose, Podman and the kubelet, from the shipped files."""
import json
import re
import shutil
import subprocess
import tarfile

import pytest
import yaml

from delivery.node import METRICS_ADDRESS, PACKAGING, until
from delivery.programs import fetch, from_conda_forge
from lab import events
from lab.paths import BUILD, ROOT
from lab.systemd_guest import SLOW_S

MANUAL = ROOT / "docs/install.md"


def await_start(read_events):
    started = until(lambda: events.select(read_events(), {"lockblame.phase": "started"}),
                    "the agent's start")[0]
    print({key: started["lockblame"][key] for key in ["features", "missing"]})
    return started


def await_known_wait(read_events, waited, names):
    """Returns the mutex rows that match `names`, as soon as they add up to about `waited` ns."""
    def rows():
        found = events.select(read_events(), {"type": "contention", "lock.kind": "mutex", **names})
        return found if events.total_ns(found) == pytest.approx(waited, rel=0.1) else None
    return until(rows, f"{waited} ns of rows with {names}", 150)


def test_the_files_name_this_version():
    version = re.search(r"lockblame VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    files = [*PACKAGING.glob("*/*.yaml"), MANUAL]
    assert {tag for file in files
            for tag in re.findall(r"localhost/lockblame:([\d.]+)", file.read_text())} == {version}
    chart = yaml.safe_load((PACKAGING / "helm/lockblame/Chart.yaml").read_text())
    assert chart["appVersion"] == version


@pytest.mark.parametrize("architecture, elf_machine", [("amd64", 62), ("arm64", 183)])
def test_the_image_has_a_program_for_each_processor(architecture, elf_machine, tmp_path):
    subprocess.run(["skopeo", "--override-arch", architecture, "copy", "--quiet",
                    f"oci-archive:{BUILD}/lockblame-image.tar", f"dir:{tmp_path}"], check=True)
    (layer,) = json.loads((tmp_path / "manifest.json").read_text())["layers"]
    print(f"{architecture}: {layer['size'] / 1e6:.1f} MB")
    with tarfile.open(tmp_path / layer["digest"].removeprefix("sha256:")) as files:
        assert files.extractfile("./usr/bin/lockblame").read(19)[18] == elf_machine


def test_compose_reports_a_known_wait(node, backup):
    shutil.copy(from_conda_forge("docker-compose", "2") / "bin/docker-compose", node.shared)
    shipped = (PACKAGING / "container/compose.yaml").read_text()
    # Debian 12's Docker does not know the capabilities BPF and PERFMON, so use SYS_ADMIN in their
    # place, as docs/install.md says.
    (node.shared / "compose.yaml").write_text(shipped.replace("BPF, PERFMON", "SYS_ADMIN"))
    compose = "/lab/docker-compose --file /lab/compose.yaml"
    node.run(f"docker load -i /lab/lockblame-image.tar; {compose} up -d", SLOW_S)

    def read_events():
        return events.parse(node.run("docker logs lab-lockblame-1"))
    assert await_start(read_events)["host"]["name"] == "guest"
    waited = node.known_wait(backup, node.docker_container("api"))
    rows = await_known_wait(read_events, waited, {"waiter.name": "api", "holder.name": "backup"})
    assert events.heaviest(rows)["waiter"]["stack"]
    node.run("docker stop lab-lockblame-1")
    assert read_events()[-1]["lockblame"]["phase"] == "stopped"
    node.run(f"{compose} down")


def test_the_manuals_podman_command_reports_a_known_wait(node):
    command = re.search(r"(?ms)^sudo (podman run .*?)^```", MANUAL.read_text())
    node.use_podman()
    shutil.copytree(PACKAGING, node.shared / "packaging")
    node.run(f"cd /lab; podman load -i lockblame-image.tar; {command[1]}", SLOW_S)

    def read_events():
        return events.parse(node.run("podman logs lockblame"))
    await_start(read_events)
    victim = node.run("podman run -d --network none --name db localhost/lab:1 sleep 9999").strip()
    holder = node.cgroup("holder")
    waited = node.known_wait(holder, node.cgroup_of(victim) + "/container")
    await_known_wait(read_events, waited, {"waiter.name": "db", "holder.name": holder.path})
    node.run("podman rm --force --time 0 lockblame db")


def test_the_sidecar_reports_its_own_pod_alone(kubelet, web_pod):
    await_start(lambda: kubelet.pod_events("web"))
    holder = kubelet.cgroup("holder")
    kubelet.known_wait(holder, kubelet.cgroup("stranger"))
    waited = kubelet.known_wait(holder, web_pod)
    await_known_wait(lambda: kubelet.pod_events("web"), waited,
                     {"waiter.name": "shop/web-guest/app", "holder.name": holder.path})
    waiters = [event["waiter"] for event in kubelet.pod_events("web") if "waiter" in event]
    assert len({events.field(waiter, "k8s.pod.uid") for waiter in waiters}) == 1


def test_the_daemonsets_pod_reports_a_known_wait(kubelet, web_pod):
    *_, daemonset = yaml.safe_load_all((PACKAGING / "kubernetes/daemonset.yaml").read_text())
    spec = {**daemonset["spec"]["template"]["spec"], "hostNetwork": True}
    del spec["serviceAccountName"]  # a static pod may not have a service account
    assert METRICS_ADDRESS.endswith(f":{spec['containers'][0]['ports'][0]['containerPort']}")
    kubelet.add_static_pod({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "agent"},
                            "spec": spec})
    assert await_start(lambda: kubelet.pod_events("agent"))["host"]["name"] == "guest"
    for probe in ["readinessProbe", "livenessProbe"]:
        path = spec["containers"][0][probe]["httpGet"]["path"]
        assert fetch(kubelet.metrics_port, path) == "ok\n"
    holder = kubelet.cgroup("holder")
    waited = kubelet.known_wait(holder, web_pod)
    await_known_wait(lambda: kubelet.pod_events("agent"), waited,
                     {"waiter.name": "shop/web-guest/app", "holder.name": holder.path,
                      "waiter.container.image.name": "localhost/lab:1"})
    kubelet.run("""rm /etc/kubernetes/manifests/agent.json
                   while ss -ltn | grep -q :9464; do sleep 1; done""")
