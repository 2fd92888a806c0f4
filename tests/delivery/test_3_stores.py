"""The service's events in OpenSearch, by way of rsyslog, and its metrics in Prometheus."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.parse
from collections import Counter
from pathlib import Path

import pytest

from delivery.node import METRICS_ADDRESS, PACKAGING, STORE_HOST, until
from delivery.programs import fetch, free_port, from_conda_forge, rsyslog_packages, serving
from lab import events

EVENTS_FILE = "/var/log/lockblame/stored.jsonl"
# As bash words. The first would make its field a date, and the last is longer than most limits.
HOSTILE_CGROUPS = ["2024-01-01", r"""$'bad\xff\xc0"},\\{\e[2J\t%s'""", "'日本語.a.b 😀'",
                   "/".join(["x" * 250] * 5)]


def make_hostile_waits(node, holder):
    for name in HOSTILE_CGROUPS:
        node.run(f"mkdir -p /sys/fs/cgroup/{name}")
        node.known_wait(holder, f"/sys/fs/cgroup/{name}")


@pytest.fixture
def opensearch(node):
    """It refuses to run as root, and writes into its own folder, so it runs from a copy."""
    prefix = from_conda_forge("opensearch", "3")
    with tempfile.TemporaryDirectory() as folder:
        home, java = Path(folder, "home"), Path(folder, "lib/jvm")
        shutil.copytree(prefix / "libexec/opensearch", home)
        shutil.copytree(prefix / "lib", java.parent, symlinks=True)
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            subprocess.run(["chown", "-R", user, folder], check=True)
        settings = ["discovery.type=single-node", "network.host=127.0.0.1",
                    f"http.port={node.store_port}", f"transport.port={free_port()}",
                    "cluster.routing.allocation.disk.threshold_enabled=false"]
        with serving([home / "bin/opensearch", *(f"-E{setting}" for setting in settings)],
                     node.store_port, "/_cluster/health", user=user, cwd=home,
                     env={"PATH": "/usr/bin:/bin", "OPENSEARCH_JAVA_HOME": str(java),
                          "OPENSEARCH_JAVA_OPTS": "-XX:TieredStopAtLevel=1"},
                     stdout=subprocess.DEVNULL):
            yield lambda *request: json.loads(fetch(node.store_port, *request))


def shipped(name):
    return json.loads((PACKAGING / "opensearch" / name).read_text().replace('"web"', '"web-guest"'))


def sums(opensearch, query, aggregation):
    result = opensearch("/lockblame-*/_search", shipped(query))
    assert result["_shards"]["failed"] == 0
    return {bucket["key"]: bucket["wait_ns"]["value"]
            for bucket in result["aggregations"][aggregation]["buckets"]}


def test_rsyslog_delivers_every_event_and_the_queries_add_up(service, backup, web_pod, opensearch):
    opensearch("/_index_template/lockblame", shipped("index-template.json"), "PUT")
    shutil.copytree(rsyslog_packages(), service.shared / "rsyslog")
    config = (PACKAGING / "shippers/rsyslog.conf").read_text()
    service.write("/etc/rsyslog.d/lockblame.conf", config.replace("127.0.0.1", STORE_HOST))
    service.run("dpkg --install /lab/rsyslog/*.deb")
    service.configure(output=["unix-connect:/run/lockblame-shipper.sock", f"file:{EVENTS_FILE}"],
                      label=["a", "a.b"], interval="2s", show_addresses=True, max_stack=48)
    make_hostile_waits(service, backup)
    waited = service.known_wait(backup, web_pod, "file") + service.known_wait(backup, web_pod)
    sent = events.parse(service.run(f"systemctl stop lockblame; cat {EVENTS_FILE}"))

    def stored():
        opensearch("/_refresh", None, "POST")
        hits = opensearch("/lockblame-*/_search?size=10000")["hits"]["hits"]
        return len(hits) >= len(sent) and [hit["_source"] for hit in hits]
    assert sorted(until(stored, f"{len(sent)} documents"), key=lambda e: e["seq"]) == sent
    service.run("test ! -s /var/log/lockblame-rejected.json; systemctl stop syslog.socket rsyslog")
    assert any(r"bad\xff" in event["message"] for event in sent)
    assert events.select(sent, {"holder.labels.a_b": "1"})
    assert "a_b" not in json.dumps(opensearch("/lockblame-*/_mapping"))
    for field, value in ("holder.labels.a_b", "1"), ("log.level", "warning"):
        assert opensearch("/lockblame-*/_count", {"query": {"term": {field: value}}})["count"]

    rows = events.select(sent, {"type": "contention"})
    holders = sums(opensearch, "who-hurts-this-pod.json", "holders")
    of_pod = events.select(rows, {"waiter.k8s.pod.name": "web-guest"})
    assert holders["backup"] == events.time_by(of_pod, "holder.name")["backup"]
    assert holders["backup"] == pytest.approx(waited, rel=0.1)
    locks = sums(opensearch, "worst-locks.json", "locks")
    expected = Counter()
    for row in rows:
        name = events.field(row, "lock.name") or ("(folded)" if "folded" in row else "(unnamed)")
        expected[name] += row["wait"]["total_ns"]
    assert locks == dict(expected.most_common(10))
    print(f"{len(sent)} events stored; {holders['backup']:.0f} ns blamed of {waited} waited")


def test_prometheus_scrapes_the_agent(service, backup, tmp_path):
    service.configure(output=f"file:{EVENTS_FILE}.2", metrics=METRICS_ADDRESS, interval="1s")
    make_hostile_waits(service, backup)
    waiter = service.cgroup("waiter")
    waited = service.known_wait(backup, waiter) / 1e9

    port = free_port()
    (tmp_path / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "2s"},
        "rule_files": [str(PACKAGING / "prometheus/alerts.yaml")],
        "scrape_configs": [{"job_name": "lockblame", "static_configs": [
            {"targets": [f"127.0.0.1:{service.metrics_port}"]}]}]}))

    def query(expression):
        answer = json.loads(fetch(port, f"/api/v1/query?query={urllib.parse.quote(expression)}"))
        return [float(series["value"][1]) for series in answer["data"]["result"]]

    with serving(["prometheus", f"--web.listen-address=127.0.0.1:{port}", "--log.level=warn",
                  "--config.file=prometheus.yml", "--storage.tsdb.path=data"], port, "/-/ready",
                 cwd=tmp_path):
        blame = f'sum(lockblame_blame_seconds_total{{holder="backup",waiter="{waiter.path}"}})'
        until(lambda: query(blame) == [pytest.approx(waited, rel=0.1)], "the known wait")
        until(lambda: query(f'sum(lockblame_stalls_total{{waiter="{waiter.path}"}})'), "a stall")
        assert query('count(lockblame_waits_total{waiter=~"/bad.*"})')
        dashboard = json.loads((PACKAGING / "grafana/dashboard.json").read_text())
        for panel in dashboard["panels"]:
            expression = re.sub(r"\$__\w+", "5m", panel["targets"][0]["expr"])
            expression = re.sub(r"\$\w+", ".*", expression)
            until(lambda: query(expression), f"data in the panel {panel['title']}", 60)
    subprocess.run(["promtool", "check", "metrics"], check=True, text=True,
                   input=fetch(service.metrics_port, "/metrics"))


def test_the_alert_rules():
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alerts_test.yaml")],
                   check=True)
