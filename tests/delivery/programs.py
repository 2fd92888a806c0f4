"""Fetches and runs the third-party programs that the tests need, and talks to them over HTTP."""
import contextlib
import json
import socket
import subprocess
import urllib.request
from pathlib import Path
from typing import Any, Iterator

from lab.guest import wait_for
from lab.paths import cached

RSYSLOG = ["rsyslog", "rsyslog-elasticsearch", "libestr0", "libfastjson4", "liblognorm5"]


def from_conda_forge(package: str, version: str) -> Path:
    """Installs a package from conda-forge into the cache, and returns its installation prefix.

    This is for programs that Debian lacks. It needs `micromamba` on the PATH.
    """
    def install(folder: Path) -> None:
        print(f"fetching {package} from conda-forge", flush=True)
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", folder / "env",
                        "--relocate-prefix", folder.with_suffix("") / "env", "--override-channels",
                        "--channel", "conda-forge", f"{package}={version}"], check=True)
    return cached(package, install) / "env"


def rsyslog_packages() -> Path:
    def download(folder: Path) -> None:
        subprocess.run(["apt-get", "download", "-qq", *RSYSLOG], cwd=folder, check=True)
    return cached("rsyslog", download)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def fetch(port: int, path: str, body: Any = None, method: str | None = None) -> str:
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}{path}", None if body is None else json.dumps(body).encode(),
        {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return str(response.read().decode())


@contextlib.contextmanager
def serving(command: list[Any], port: int, ready_path: str, **options: Any) -> Iterator[None]:
    """Runs a server on this machine's loopback for the length of a `with` block."""
    def answers() -> bool:
        if server.poll() is not None:
            raise RuntimeError(f"{command[0]} ended with {server.returncode}")
        with contextlib.suppress(OSError):
            return bool(fetch(port, ready_path))
        return False

    with subprocess.Popen(command, **options) as server:
        try:
            wait_for(answers, str(command[0]), timeout=600)
            yield
        finally:
            server.kill()
