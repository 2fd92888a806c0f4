"""A container blocks on its output because the receiver of Docker's log driver has stopped.

The agent must follow the chain through containerd's shim and Docker's daemon to that receiver.
"""
import pytest

from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import RUN

# For each transport: how socat listens, and the address that Docker's syslog driver is given.
RECEIVERS = {"unix": ("UNIX-LISTEN:/run/receiver.sock,unlink-early", "unix:///run/receiver.sock"),
             "tcp": ("TCP-LISTEN:5514,bind=127.0.0.1", "tcp://127.0.0.1:5514")}
CHATTER = "sh -c 'while true; do printf %08000d\\\\n 0; done'"


@pytest.mark.parametrize("transport", RECEIVERS)
def test_a_stopped_receiver_is_the_suspect_and_docker_is_not_blamed(host, transport):
    listen, address = RECEIVERS[transport]
    unit = f"receiver-{transport}.service"
    host.use_docker()
    host.run(f"""systemd-run --unit {unit} socat -u {listen} OPEN:/dev/null; sleep 2
                 docker {RUN} --detach --name chatter --log-driver syslog \\
                     --log-opt syslog-address={address} {IMAGE} {CHATTER}""", SLOW_S)
    try:
        with Trace(host) as trace:
            host.run(f"systemctl kill --signal STOP {unit}")
            trace.wait_for({"type": "incident", "waiter.name": "chatter", "cause.kind": "pipe"})
            host.run("sleep 5")
    finally:
        host.run(f"systemctl kill --signal KILL {unit}; docker rm --force chatter", SLOW_S)
    incidents = trace.incidents({"waiter.name": "chatter", "cause.kind": "pipe"})
    assert [each["message"] for each in incidents if "culprit" in each] == []
    assert incidents[-1]["suspect"]["name"] == unit, incidents[-1]["message"]
    links = [link["name"] for link in incidents[-1]["via"]]
    assert links == ["containerd.service", "docker.service"]
    assert trace.verdict()["waiter"] == "chatter"
