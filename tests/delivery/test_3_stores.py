"""The service's events in OpenSearch, by way of rsyslog, and its metrics in Prometheus."""
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from delivery.node import METRICS_ADDRESS, PACKAGING, STORE_HOST, until
from delivery.programs import fetch, rsyslog_packages
from delivery.stores import opensearch_on, prometheus_scraping
from lab import events

EVENTS_FILE = "/var/log/lockblame/stored.jsonl"
# Awkward names for cgroups, quoted for bash. The first looks like a date, so OpenSearch could give
# its field that type. The last is longer than most limits on a field's length.
HOSTILE_CGROUPS = ["2024-01-01", r"""$'bad\xff\xc0"},\\{\e[2J\t%s'""", "'日本語.a.b 😀'",
                   "/".join(["x" * 250] * 5)]


def make_hostile_waits(node, holder):
    for name in HOSTILE_CGROUPS:
        node.run(f"mkdir -p /sys/fs/cgroup/{name}")
        node.known_wait(holder, f"/sys/fs/cgroup/{name}")


@pytest.fixture
def opensearch(node):
    with opensearch_on(node.store_port) as store:
        yield store


def sums(opensearch, query):
    return {bucket["key"]: bucket["wait_ns"]["value"]
            for bucket in opensearch.buckets(query, "web-guest")}


def test_rsyslog_delivers_every_event_and_the_queries_add_up(service, backup, web_pod, opensearch):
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
    holders = sums(opensearch, "who-hurts-this-pod.json")
    of_pod = events.select(rows, {"waiter.k8s.pod.name": "web-guest"})
    assert holders["backup"] == events.time_by(of_pod, "holder.name")["backup"]
    assert holders["backup"] == pytest.approx(waited, rel=0.1)
    locks = sums(opensearch, "worst-locks.json")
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

    with prometheus_scraping(service.metrics_port, tmp_path) as prometheus:
        query = prometheus.query
        blame = f'sum(lockblame_blame_seconds_total{{holder="backup",waiter="{waiter.path}"}})'
        until(lambda: query(blame) == [pytest.approx(waited, rel=0.1)], "the known wait")
        until(lambda: query(f'sum(lockblame_stalls_total{{waiter="{waiter.path}"}})'), "a stall")
        assert query('count(lockblame_waits_total{waiter=~"/bad.*"})')
        dashboard = json.loads((PACKAGING / "grafana/dashboard.json").read_text())
        # The dashboard's panels of incidents have data only while an incident lasts, so start one.
        service.start(f"lockload hold file 60000 {backup} {waiter}")
        for panel in dashboard["panels"]:
            expression = re.sub(r"\$__\w+", "5m", panel["targets"][0]["expr"])
            expression = re.sub(r"\$\w+", ".*", expression)
            until(lambda: query(expression), f"data in the panel {panel['title']}", 60)
    subprocess.run(["promtool", "check", "metrics"], check=True, text=True,
                   input=fetch(service.metrics_port, "/metrics"))


def test_each_alert_links_to_a_section_of_the_runbook():
    rules = (PACKAGING / "prometheus/alerts.yaml").read_text()
    links = re.findall(r"runbook_url: .*runbook.md#(.*)", rules)
    headings = re.findall(r"(?m)^#+ (.*)", (PACKAGING.parent / "docs/runbook.md").read_text())
    assert len(links) == rules.count("- alert:")
    assert set(links) <= {heading.lower().replace(" ", "-") for heading in headings}


def test_the_alert_rules():
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alerts_test.yaml")],
                   check=True)
