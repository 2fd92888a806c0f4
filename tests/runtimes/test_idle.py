from collections import Counter

from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import RUN

MINUTES = 10


def test_an_idle_host_has_no_hang_and_writes_little(host, record_property):
    host.use_docker()
    for name in ("asleep", "dozing", "paused"):
        host.run(f"docker {RUN} --detach --name {name} {IMAGE}", SLOW_S)
    host.run("docker pause paused; sync; sleep 30", SLOW_S)
    with Trace(host) as trace:
        host.run(f"sleep {60 * MINUTES}", 120 * MINUTES)
    host.run("docker rm --force asleep dozing paused", SLOW_S)
    megabytes_a_day = len(trace.job.stdout) * (24 * 60 / MINUTES) / 1e6
    record_property("figure", f"an idle host with Docker: {megabytes_a_day:.1f} MB a day")
    assert trace.hangs() == [] and trace.incidents() == []
    assert megabytes_a_day < 10, Counter(event["type"] for event in trace.events)
