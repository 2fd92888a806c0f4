"""Runs OpenSearch and Prometheus on loopback, with the templates and rules from packaging/."""
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import urllib.parse
from pathlib import Path
from typing import Any, Iterator

from delivery.node import PACKAGING
from delivery.programs import fetch, free_port, from_conda_forge, serving


class OpenSearch:
    def __init__(self, port: int):
        self._port = port

    def __call__(self, path: str, body: Any = None, method: str | None = None) -> Any:
        return json.loads(fetch(self._port, path, body, method))

    def buckets(self, query: str, pod: str = "web") -> list[Any]:
        """Runs a query from packaging/opensearch, and returns the buckets of its one aggregation.

        If the query names the example pod "web", `pod` takes the place of that name.
        """
        text = (PACKAGING / "opensearch" / query).read_text().replace('"web"', json.dumps(pod))
        self("/_refresh", None, "POST")
        result = self("/lockblame-*/_search", json.loads(text))
        assert result["_shards"]["failed"] == 0, result
        (aggregation,) = result["aggregations"].values()
        return list(aggregation["buckets"])


@contextlib.contextmanager
def opensearch_on(port: int) -> Iterator[OpenSearch]:
    """Runs OpenSearch, with lockblame's index template, for the length of a `with` block.

    OpenSearch refuses to run as root and writes into its own folder, so it runs from a temporary
    copy that an ordinary user owns.
    """
    prefix = from_conda_forge("opensearch", "3")
    with tempfile.TemporaryDirectory() as folder:
        home, java = Path(folder, "home"), Path(folder, "lib/jvm")
        shutil.copytree(prefix / "libexec/opensearch", home)
        shutil.copytree(prefix / "lib", java.parent, symlinks=True)
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            subprocess.run(["chown", "-R", user, folder], check=True)
        settings = ["discovery.type=single-node", "network.host=127.0.0.1", f"http.port={port}",
                    f"transport.port={free_port()}",
                    "cluster.routing.allocation.disk.threshold_enabled=false"]
        with serving([home / "bin/opensearch", *(f"-E{setting}" for setting in settings)],
                     port, "/_cluster/health", user=user, cwd=home,
                     env={"PATH": "/usr/bin:/bin", "OPENSEARCH_JAVA_HOME": str(java),
                          "OPENSEARCH_JAVA_OPTS": "-XX:TieredStopAtLevel=1"},
                     stdout=subprocess.DEVNULL):
            store = OpenSearch(port)
            template = json.loads((PACKAGING / "opensearch/index-template.json").read_text())
            store("/_index_template/lockblame", template, "PUT")
            yield store


class Prometheus:
    def __init__(self) -> None:
        self.port = free_port()

    def ask(self, path: str) -> Any:
        return json.loads(fetch(self.port, f"/api/v1/{path}"))["data"]

    def query(self, expression: str) -> list[float]:
        answer = self.ask(f"query?query={urllib.parse.quote(expression)}")
        return [float(series["value"][1]) for series in answer["result"]]

    def firing(self, **labels: str) -> list[Any]:
        return [alert for alert in self.ask("alerts")["alerts"]
                if alert["state"] == "firing" and alert["labels"].items() >= labels.items()]


@contextlib.contextmanager
def prometheus_scraping(port: int, folder: Path) -> Iterator[Prometheus]:
    """Runs a Prometheus that scrapes the agent on `port` and evaluates lockblame's alert rules.

    The label `instance` is set to the node's name, `guest`, as the chart's PodMonitor would set it.
    """
    server = Prometheus()
    target = {"targets": [f"127.0.0.1:{port}"], "labels": {"instance": "guest"}}
    (folder / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "4s", "evaluation_interval": "4s"},
        "rule_files": [str(PACKAGING / "prometheus/alerts.yaml")],
        "scrape_configs": [{"job_name": "lockblame", "static_configs": [target]}]}))
    with serving(["prometheus", f"--web.listen-address=127.0.0.1:{server.port}", "--log.level=warn",
                  "--config.file=prometheus.yml", "--storage.tsdb.path=data"], server.port,
                 "/-/ready", cwd=folder):
        yield server
