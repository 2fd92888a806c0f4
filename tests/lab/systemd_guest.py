"""A guest that boots Debian 12 with systemd, and runs real container runtimes on request."""
import json
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any, Sequence

from lab import container_image, events, initramfs, systemd_image
from lab.events import Event
from lab.guest import Guest
from lab.kernels import Kernel
from lab.paths import BUILD

IMAGE = "localhost/lab:1"  # busybox and lockload
SLOW_S = 600.0
AS_ALICE = "runuser -u alice -- env XDG_RUNTIME_DIR=/run/user/1000"

CONTAINERD_CONFIG = f"""\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{IMAGE}"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{ SystemdCgroup = true }}
"""

KUBELET_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "enableServer": False, "healthzPort": 0,
    "authentication": {"webhook": {"enabled": False}}, "authorization": {"mode": "AlwaysAllow"},
    "cgroupDriver": "systemd", "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "staticPodPath": "/etc/kubernetes/manifests", "fileCheckFrequency": "2s", "resolvConf": "",
    "makeIPTablesUtilChains": False,
}


class SystemdGuest(Guest):
    """A guest with systemd, whose changes to its disk are thrown away at exit.

    No container runtime runs until its method, such as `use_docker`, is called. Each of those
    methods also loads IMAGE into the runtime, and may be called again. Containers get no network.
    """

    def __init__(self, kernel: Kernel, packages: Sequence[str] = systemd_image.CONTAINER_HOST,
                 **options: Any):
        super().__init__(kernel, **options)
        self._packages = packages

    def boot_options(self) -> list[str]:
        drive = f"file={systemd_image.disk(self._packages)},format=raw,if=virtio,snapshot=on"
        return ["-initrd", str(self._initramfs()), "-drive", drive,
                *self.share("modules", self.kernel.modules.parent, writable=False)]

    def _initramfs(self) -> Path:
        """The usual initramfs, with a second archive appended to make systemd_init.sh its /init."""
        archive = initramfs.build(self.kernel, self.folder)
        shutil.copy(Path(__file__).with_name("systemd_init.sh"), self.folder / "init")
        with archive.open("ab") as end:
            subprocess.run(["cpio", "--quiet", "-o", "-H", "newc"], input=b"init\n", stdout=end,
                           cwd=self.folder, check=True)
        return archive

    def write(self, path: str, text: str) -> None:
        (self.shared / "upload").write_text(text)
        self.run(f"install -D -m 644 /lab/upload '{path}'")

    def journal(self, *matches: str) -> list[Event]:
        return events.parse(self.run(
            f"journalctl -ao cat --output-fields=LOCKBLAME_JSON {shlex.join(matches)}"))

    def image_archive(self, name: str, *programs: Path) -> str:
        """Builds an image archive of busybox and `programs`, and returns its path in the guest."""
        file = name.replace("/", "_").replace(":", "_") + ".tar"
        container_image.write(self.shared / file, name, programs)
        return f"/lab/{file}"

    def _once(self, name: str, script: str) -> None:
        done = self.shared / f"{name}.ready"
        if not done.exists():
            archive = self.image_archive(IMAGE, BUILD / "lockload")
            self.run(f"archive={archive}\n{script}", SLOW_S)
            done.touch()

    def use_containerd(self) -> None:
        self.write("/etc/containerd/config.toml", CONTAINERD_CONFIG)
        self._once("containerd", "systemctl start containerd; ctr images import $archive")

    def use_docker(self) -> None:
        self.use_containerd()
        self._once("docker", "systemctl start docker; docker load < $archive")

    def use_podman(self) -> None:
        self._once("podman", "podman load < $archive")

    def use_rootless_podman(self) -> None:
        """Sets up Podman for the user alice. Put AS_ALICE before a command to run it as her."""
        self._once("rootless", f"""
            systemctl start systemd-logind user@1000
            cp $archive /tmp/alice.tar
            {AS_ALICE} podman load -i /tmp/alice.tar""")

    def use_kubelet(self, options: str = "", **config: Any) -> None:
        """Starts a kubelet, which is fetched with `micromamba`.

        Unless `options` give it an API server, it runs only the pods given to `add_static_pod`.
        """
        self.use_containerd()
        shutil.copy(systemd_image.kubelet(), self.shared)
        self.write("/etc/kubernetes/kubelet.json", json.dumps(KUBELET_CONFIG | config))
        self._once("kubelet", f"""
            ctr --namespace k8s.io images import $archive
            install /lab/kubelet /usr/bin
            mkdir -p /etc/kubernetes/manifests
            systemd-run --unit kubelet kubelet --config /etc/kubernetes/kubelet.json {options}""")

    def add_static_pod(self, pod: dict[str, Any]) -> None:
        """The pod must set `hostNetwork`. The kubelet appends "-guest" to the pod's name."""
        self.write(f"/etc/kubernetes/manifests/{pod['metadata']['name']}.json", json.dumps(pod))
