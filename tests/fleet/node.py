"""A cluster of one real node: the control plane on this machine, and the kubelet in a guest."""
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from chart.cluster import API_IN_GUEST, Cluster
from delivery.node import PACKAGING, Node, until
from delivery.programs import free_port, from_conda_forge
from lab.kernels import Kernel
from lab.systemd_guest import SLOW_S

NODE_NAME = "guest"
IMAGE = "localhost/flock:1"


class ClusterNode(Node):
    """A guest that joins `cluster` as its node.

    The cluster has no pod network, so every pod uses `hostNetwork`. It has no scheduler either, so
    this class assigns each pod to the node itself.
    """

    def __init__(self, kernel: Kernel, cluster: Cluster):
        self.cluster, self._kubelet_port = cluster, free_port()
        super().__init__(kernel, [
            f"guestfwd=tcp:{API_IN_GUEST}:443-cmd:socat - TCP:127.0.0.1:{cluster.port}",
            f"hostfwd=tcp:127.0.0.1:{self._kubelet_port}-10.0.2.15:{self._kubelet_port}"])

    def join(self) -> None:
        config = self.cluster.kubeconfig(f"https://{API_IN_GUEST}", "/lab/api.pem")
        shutil.copy(self.cluster.certificate, self.shared / "api.pem")
        self.write("/etc/kubernetes/kubeconfig", config)
        # With `--cloud-provider external` the kubelet does not set the node's addresses, so they
        # can be set below to ones at which the API server reaches it.
        self.use_kubelet("--kubeconfig /etc/kubernetes/kubeconfig --cloud-provider external",
                         enableServer=True, port=self._kubelet_port,
                         authentication={"webhook": {"enabled": False},
                                         "anonymous": {"enabled": True}})
        for archive in ("/lab/lockblame-image.tar",
                        self.image_archive(IMAGE, Path("/usr/bin/flock"))):
            self.run(f"ctr --namespace k8s.io images import {archive}", SLOW_S)
        until(lambda: bool(self.cluster.call("/api/v1/nodes")["items"]), "the node")
        addresses = [{"type": "InternalIP", "address": "10.0.2.15"},
                     {"type": "ExternalIP", "address": "127.0.0.1"}]
        self.kubectl("patch", "node", NODE_NAME, "--subresource=status", "--type=merge",
                     "--patch", json.dumps({"status": {"addresses": addresses}}))

    @property
    def user_variables(self) -> dict[str, str]:
        """The environment of an operator whose PATH has only kubectl and lockblame's plugin."""
        kubectl = from_conda_forge("kubernetes-client", "1.34") / "bin"
        folder = self.folder / "operator"
        if not folder.exists():
            folder.mkdir()
            (folder / "kubectl").symlink_to(kubectl / "kubectl")
        return {"PATH": f"{folder}{os.pathsep}{PACKAGING / 'kubectl'}", "HOME": str(folder),
                "KUBECONFIG": str(self.cluster.config)}

    def kubectl(self, *arguments: str) -> str:
        done = subprocess.run(["kubectl", *arguments], env=self.user_variables, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL, timeout=SLOW_S)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout

    def pods(self, namespace: str) -> list[Any]:
        return list(self.cluster.call(f"/api/v1/namespaces/{namespace}/pods")["items"])

    def run_agent(self) -> str:
        """Places the DaemonSet's next pod on the node, and gives its name once it is ready."""
        def unplaced() -> list[Any]:
            return [pod for pod in self.pods("lockblame") if "nodeName" not in pod["spec"]
                    and pod["spec"].get("hostNetwork")]
        name: str = until(unplaced, "the agent's pod")[0]["metadata"]["name"]
        self.cluster.call(f"/api/v1/namespaces/lockblame/pods/{name}/binding", {
            "metadata": {"name": name}, "target": {"kind": "Node", "name": NODE_NAME}})
        self.kubectl("wait", "--namespace=lockblame", "--for=condition=Ready", f"pod/{name}",
                     "--timeout=500s")
        return name

    def run_pod(self, namespace: str, name: str, script: str) -> None:
        """Runs a shell script in a new pod. All these pods have flock, and share /data."""
        self.cluster.call(f"/api/v1/namespaces/{namespace}/pods", {
            "metadata": {"name": name}, "spec": {
                "nodeName": NODE_NAME, "hostNetwork": True, "automountServiceAccountToken": False,
                "terminationGracePeriodSeconds": 0,
                "volumes": [{"name": "data", "hostPath": {"path": "/srv/data"}}],
                "containers": [{"name": "app", "image": IMAGE, "command": ["sh", "-c", script],
                                "volumeMounts": [{"name": "data", "mountPath": "/data"}]}]}})
