"""The agent runs in a guest, and exports over OTLP to a receiver on the host.

The code that decodes its requests is fetched with `micromamba`.
"""
import json
import ssl
import subprocess
from datetime import datetime

import pytest

from delivery.programs import free_port
from formats.receiver import Answer, Receiver, attributes, partial_success
from lab import events, kernels
from lab.guest import Guest, wait_for
from lab.scenes import Watcher, hold, of
from lab.trace import Trace

PORT = free_port()
# The receiver's address as the guest sees it. The guest's network reaches only PORT on the host.
HOST = "10.0.2.100"
SECRET = "s3cr3t-t0ken"


@pytest.fixture(scope="module")
def guest():
    network = ("user,model=virtio-net-pci,restrict=on,"
               f"guestfwd=tcp:{HOST}:4318-cmd:socat - TCP:127.0.0.1:{PORT}")
    with Guest(kernels.fetch("6.12"), cpus=2, qemu=["-nic", network],
               append="net.ifnames=0") as guest:
        guest.run("modprobe virtio_net; ip address add 10.0.2.15/24 dev eth0; ip link set eth0 up")
        yield guest


def exporting(guest, output=f"otlp:http://{HOST}:4318", **variables):
    prefix = " ".join(f"OTEL_{name}='{value}'" for name, value in variables.items())
    return Trace(guest, "--interval", "500ms", "--output", "stdout", "--output", output,
                 prefix=f"env {prefix}")


def bodies(receiver):
    return [json.loads(record["body"]["stringValue"]) for record in receiver.accepted]


def await_delivery(receiver, trace):
    sent = trace.events
    wait_for(lambda: len(receiver.accepted) >= len(sent), "the delivery")


def test_a_known_wait_arrives_with_conventional_attributes(guest):
    with Receiver(PORT) as receiver, exporting(
            guest, "otlp", EXPORTER_OTLP_ENDPOINT=f"http://{HOST}:4318/otlp/",
            EXPORTER_OTLP_HEADERS=f"Authorization=Bearer%20{SECRET}",
            RESOURCE_ATTRIBUTES="k8s.node.name=n%2C1") as trace:
        played = hold(guest, "pipe", 300)
        row = trace.wait_for(of(played.waiter, {"type": "contention", "lock.kind": "mutex"}))
    assert bodies(receiver) == trace.events
    first = receiver.requests[0]
    assert first.path == "/otlp/v1/logs"
    assert first.headers.items() >= {
        "content-type": "application/x-protobuf", "content-encoding": "gzip",
        "authorization": f"Bearer {SECRET}"}.items()
    assert attributes(first.logs["resource"]).items() >= {
        "service.name": "lockblame", "host.name": "guest", "k8s.node.name": "n,1"}.items()
    record = receiver.accepted[row["seq"] - 1]
    assert attributes(record).items() >= {
        "process.linux.cgroup": played.waiter.path, "lockblame.holder.name": played.holder.path,
        "process.pid": str(row["waiter"]["process"]["pid"]),
        "lockblame.wait.total_ns": str(row["wait"]["total_ns"])}.items()
    assert int(record["timeUnixNano"]) / 1e9 == pytest.approx(
        datetime.fromisoformat(row["@timestamp"]).timestamp(), abs=0.002)
    assert len(receiver.requests) < len(trace.events), "a window's events share a request"


def test_each_event_arrives_once_through_429_503_a_hang_and_a_restart(guest):
    receiver = Receiver(PORT, Answer(429, {"Retry-After": "3"}), Answer(503), Answer(0))
    with exporting(guest, EXPORTER_OTLP_TIMEOUT=4000) as trace:
        with receiver:
            wait_for(lambda: len(receiver.requests) == 3, "the request that hangs")
            trace.wait_for(of(hold(guest, "pipe", 50).waiter))
            await_delivery(receiver, trace)
        trace.wait_for(of(hold(guest, "pipe", 50).waiter))
        with receiver:
            await_delivery(receiver, trace)
            trace.job.signal("TERM")
            trace.job.wait()
    assert bodies(receiver) == trace.events
    assert trace.status["lost"]["events"] == 0
    assert receiver.requests[1].at - receiver.requests[0].at >= 3


def test_what_is_refused_is_counted_and_not_sent_again_and_no_secret_is_logged(guest):
    answers = [Answer(400), Answer(body=partial_success(1, f"bad token {SECRET}"))]
    with Receiver(PORT, *answers[::-1]) as receiver, exporting(
            guest, f"otlp:http://me:{SECRET}@{HOST}:4318?key={SECRET}",
            EXPORTER_OTLP_HEADERS=f"x-key={SECRET}", EXPORTER_OTLP_COMPRESSION="none") as trace:
        while len(receiver.requests) < 3:
            trace.wait_for(of(hold(guest, "pipe", 50).waiter))
    numbers = [attributes(record)["log.record.uid"]
               for request in receiver.requests for record in request.records]
    assert len(numbers) == len(set(numbers))
    assert trace.status["lost"]["events"] == 1 + len(receiver.requests[1].records)
    assert "bad token ***" in trace.job.stderr
    assert SECRET not in trace.job.stderr + trace.job.stdout


def test_a_receiver_that_hangs_costs_only_its_buffer(guest):
    with Receiver(PORT, Answer(0)), Watcher(
            guest, "--output", "stdout", "--output", f"otlp:http://{HOST}:4318,buffer=8K") as trace:
        for _ in range(3):
            trace.catch_up()
    assert trace.status["lost"]["events"] > 0
    assert [event["seq"] for event in trace.events] == list(range(1, len(trace.events) + 1))


@pytest.mark.parametrize("name, is_trusted, arrives", [
    (HOST, True, True), (HOST, False, False), ("10.0.2.99", True, False)])
def test_a_certificate_must_be_trusted_and_name_the_host(guest, name, is_trusted, arrives):
    certificate, key = guest.shared / "receiver.pem", guest.folder / "receiver.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", f"subjectAltName=IP:{name}", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    # The guest's clock lags, and would make the new certificate seem not yet valid.
    guest.run("date -s '+1 minute'")
    with Receiver(PORT, tls=tls) as receiver, exporting(
            guest, f"otlp:https://{HOST}:4318",
            EXPORTER_OTLP_CERTIFICATE="/lab/receiver.pem" if is_trusted else "") as trace:
        wait_for(lambda: receiver.requests or "certificate" in trace.job.stderr, "an attempt")
    assert bool(events.select(bodies(receiver), {"lockblame.phase": "started"})) == arrives
