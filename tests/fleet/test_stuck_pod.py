"""A pod is stuck on a file lock that a pod of another namespace holds.

The tests take the steps of docs/runbook.md, and must run in order. With pytest's `-s` they print
the output that the runbook quotes.
"""
import json
import re
import shlex
import time

import pytest

from delivery.node import PACKAGING, until
from delivery.stores import opensearch_on
from lab import events
from lab.guest import wait_for
from views.terminal import Terminal

VICTIM, CULPRIT = "shop/api-0/app", "ops/backup/app"
HUNG = {"alertname": "LockblameHung", "waiter": VICTIM}


@pytest.fixture(scope="module", autouse=True)
def stuck_pod(node, prometheus):
    node.run("mkdir -p /srv/data")
    for namespace in "shop", "ops":
        node.cluster.call("/api/v1/namespaces", {"metadata": {"name": namespace}})
        accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
        wait_for(lambda: node.cluster.call(accounts)["items"], "the namespace's account")
    node.run_pod("ops", "backup", "flock /data/orders.lock sh -c 'true > /data/held; sleep 9999'")
    node.run_pod("shop", "api-0", "until [ -e /data/held ]; do sleep 1; done; "
                                  "exec flock /data/orders.lock sleep 9999")


def agents_events(node):
    log = node.kubectl("logs", "--namespace=lockblame", "daemonset/lockblame")
    return [json.loads(line) for line in log.splitlines() if line.startswith("{")]


def pod_events(node):
    return node.cluster.call("/api/v1/namespaces/shop/events"
                             "?fieldSelector=reportingComponent=lockblame")["items"]


def test_the_alert_fires_with_both_names(prometheus):
    (alert,) = until(lambda: prometheus.firing(**HUNG), "the alert")
    print(json.dumps(alert, indent=1))
    assert alert["labels"] == HUNG | {
        "severity": "critical", "instance": "guest", "waiter_namespace": "shop",
        "waiter_pod": "api-0", "what": "file-lock", "culprit": CULPRIT}
    assert alert["annotations"]["description"].endswith("kubectl lockblame -n shop api-0")


def test_the_event_is_on_the_pod_and_names_no_other_tenant(node):
    def repeated():
        return [each for each in pod_events(node) if "file lock" in each["message"]
                and each.get("series", {}).get("count", 1) > 1]
    (event,) = until(repeated, "an Event with a series")
    described = node.kubectl("describe", "pod", "--namespace=shop", "api-0")
    print(described.partition("Events:")[2], node.kubectl("get", "events", "--namespace=shop"))
    assert re.search(r"Warning +HeldUp .* lockblame.*waiting for a file lock \(/data/orders.lock\)",
                     described)
    assert "outside this namespace" in event["message"]
    assert not re.search("backup|ops/", json.dumps(pod_events(node)))


def test_the_plugin_gives_the_verdict_the_list_and_the_page(node):
    verdict = node.kubectl("lockblame", "-n", "shop", "api-0")
    listed = node.kubectl("lockblame")
    print(verdict, listed)
    assert verdict.startswith(f"{VICTIM} has been stuck") and f"{CULPRIT} holds it" in verdict
    assert re.search(rf"{VICTIM} +\[file-lock\] +{CULPRIT} +not over", listed)
    assert "lacks" not in listed
    assert VICTIM not in node.kubectl("lockblame", "--namespace=ops")
    page = node.kubectl("lockblame", "--page", "--namespace", "shop", "pod/api-0")
    assert page.startswith("<!DOCTYPE html>") and f"{CULPRIT} holds it" in page


@pytest.mark.parametrize("arguments, complaint", [
    (["nobody"], 'pods "nobody" not found'), (["--top"], "--top needs a pod"),
    (["--agent-namespace=shop", "-n", "shop", "api-0"], "no agent runs on guest"),
    (["--since"], "--since needs a value"), (["--watch"], "unknown option --watch")])
def test_the_plugin_names_what_is_wrong(node, arguments, complaint):
    with pytest.raises(RuntimeError, match=complaint):
        node.kubectl("lockblame", *arguments)


def test_top_in_the_image_draws_its_own_characters(node, tmp_path):
    variables = shlex.join(f"{name}={value}" for name, value in node.user_variables.items())
    with Terminal(tmp_path, 120, 30) as terminal:
        terminal.type(f"env {variables} kubectl lockblame --top -n shop api-0")
        screen = terminal.shows("STUCK NOW", CULPRIT)
    assert f"● {VICTIM} has been stuck" in screen and "~" not in screen


def test_the_dashboard_opens_on_the_incident(prometheus):
    panels = json.loads((PACKAGING / "grafana/dashboard.json").read_text())["panels"]
    for panel in sorted(panels, key=lambda each: each["gridPos"]["y"])[:3]:
        expression = re.sub(r"\$\w+", ".*", re.sub(r"\$__\w+", "5m", panel["targets"][0]["expr"]))
        assert "lockblame_incident" in expression and prometheus.query(expression), panel["title"]


def test_how_much_the_node_has_written(node, record_property):
    """Measures the figures that docs/shipping.md gives for a busy node."""
    sent = agents_events(node)
    seconds = (sent[-1]["uptime_ns"] - sent[0]["uptime_ns"]) / 1e9
    sizes = [sum(len(json.dumps(event, separators=",:")) + 1 for event in some) / seconds * 86400
             for some in (sent, [each for each in sent if each["type"] in ("incident", "status")])]
    record_property("figure", f"over {seconds:.0f} s: {sizes[0] / 1e6:.0f} MB a day in all, and "
                              f"{sizes[1] / 1e6:.1f} MB with only incidents")
    assert 0 < sizes[1] < sizes[0] / 2


def test_an_upgrade_in_the_middle_of_the_hang_does_not_clear_the_alert(node, prometheus):
    (before,) = prometheus.firing(**HUNG)
    node.kubectl("delete", "pods", "--namespace=lockblame", "--all")
    until(lambda: not prometheus.query("lockblame_incident_seconds"), "the metric to go")
    node.run_agent()
    until(lambda: prometheus.query(f'lockblame_incident_seconds{{culprit="{CULPRIT}"}} > 30'),
          "the new agent's incident")
    assert before["activeAt"] in [alert["activeAt"] for alert in prometheus.firing(**HUNG)]


def test_the_shipped_queries_find_it_and_then_its_cure(node):
    """Stores the events from the agent's log unchanged, as the shipped Fluent Bit setup would."""
    def ship():
        for event in agents_events(node):
            store(f"/lockblame-1/_doc/{event['run_id']}-{event['seq']}", event, "PUT")

    def latest(buckets):
        found = [bucket["latest"]["hits"]["hits"][0]["_source"] for bucket in buckets]
        return [each for each in found if "orders.lock" in each["message"]]

    with opensearch_on(node.store_port) as store:
        ship()
        (stuck,) = latest(store.buckets("what-is-stuck-now.json"))
        print(json.dumps(stuck, indent=1))
        assert (stuck["waiter"]["name"], stuck["culprit"]["name"]) == (VICTIM, CULPRIT)
        culprits = {bucket["key"]: bucket for bucket in store.buckets("who-hurts-the-most.json")}
        assert culprits[CULPRIT]["hosts"]["value"] == 1

        node.kubectl("delete", "pod", "--namespace=ops", "backup")
        until(lambda: events.select(agents_events(node), {
            "cause.kind": "file-lock", "incident.state": "ended"}), "the incident's end")
        ship()
        assert latest(store.buckets("what-is-stuck-now.json")) == []
        (story,) = latest(store.buckets("what-happened-to-this-pod.json", "api-0"))
        assert (story["incident"]["state"], story["culprit"]["name"]) == ("ended", CULPRIT)
    time.sleep(15)
    cured = node.kubectl("lockblame", "-n", "shop", "api-0", "--since=10s")
    print(cured)
    assert "No incident was found." in cured
