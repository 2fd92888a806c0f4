"""A Kubernetes control plane with no nodes, on this machine's loopback.

Its programs are fetched from conda-forge with `micromamba`.
"""
import contextlib
import json
import secrets
import ssl
import subprocess
import urllib.request
from pathlib import Path
from typing import Any, Iterator

from delivery.programs import free_port, from_conda_forge
from lab.guest import wait_for

# A guest that joins the cluster as a node reaches the API server at this address.
API_IN_GUEST = "10.0.2.101"


class Cluster:
    def __init__(self, folder: Path):
        self.port, self.token = free_port(), secrets.token_hex()
        self.certificate, self.config = folder / "certificate.pem", folder / "kubeconfig"
        self.config.write_text(
            self.kubeconfig(f"https://127.0.0.1:{self.port}", str(self.certificate)))
        self.config.chmod(0o600)

    def kubeconfig(self, server: str, certificate: str) -> str:
        return json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": server, "certificate-authority": certificate}}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]})

    def call(self, path: str, body: Any = None) -> Any:
        request = urllib.request.Request(
            f"https://127.0.0.1:{self.port}{path}", body and json.dumps(body).encode(),
            {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"})
        tls = urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=self.certificate))
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request) as got:
            return json.load(got)

    def is_up(self) -> bool:
        with contextlib.suppress(OSError):
            return bool(self.call("/api/v1/namespaces/default"))
        return False


@contextlib.contextmanager
def control_plane(folder: Path) -> Iterator[Cluster]:
    cluster, key, tokens = Cluster(folder), folder / "key.pem", folder / "tokens"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                    "-addext", f"subjectAltName=IP:127.0.0.1,IP:{API_IN_GUEST}", "-keyout", key,
                    "-out", cluster.certificate], check=True, capture_output=True)
    tokens.write_text(f"{cluster.token},admin,1,system:masters\n")
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    programs = from_conda_forge("kubernetes-server", "1.34") / "bin"
    with contextlib.ExitStack() as stack:
        def start(program: Path, *options: str) -> None:
            log = stack.enter_context((folder / f"{program.name}.log").open("w"))
            server = stack.enter_context(subprocess.Popen([program, *options], stderr=log))
            stack.callback(server.kill)

        start(from_conda_forge("etcd", "3") / "bin/etcd", f"--data-dir={folder}/etcd",
              f"--listen-client-urls={store}", f"--advertise-client-urls={store}",
              f"--listen-peer-urls={peers}")
        start(programs / "kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1",
              "--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none",
              f"--secure-port={cluster.port}", f"--token-auth-file={tokens}",
              f"--tls-cert-file={cluster.certificate}", f"--tls-private-key-file={key}",
              f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
              "--authorization-mode=RBAC", "--kubelet-preferred-address-types=ExternalIP",
              "--service-account-issuer=test", "--service-cluster-ip-range=10.96.0.0/24")
        wait_for(cluster.is_up, "the API server")
        start(programs / "kube-controller-manager", f"--kubeconfig={cluster.config}",
              "--secure-port=0", "--leader-elect=false", f"--root-ca-file={cluster.certificate}",
              "--controllers=daemonset,deployment,replicaset,statefulset,job,serviceaccount,"
              "root-ca-cert-publisher")
        yield cluster
