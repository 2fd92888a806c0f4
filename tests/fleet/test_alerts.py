"""The alerts and metrics that test_stuck_pod.py does not cover, tested on real waits."""
import re

from delivery.node import until
from delivery.programs import fetch
from lab.scenes import inside, running


def test_a_deadlock_has_an_alert_of_its_own(node, prometheus):
    one, other = node.cgroup("one"), node.cgroup("other")
    for cgroup, own, wanted in ((one, "a", "b"), (other, "b", "a")):
        node.start(f"""cd /tmp; echo 0 > {cgroup}/cgroup.procs; exec 8> {own}; flock 8
                       touch {own}.held; until [ -e {wanted}.held ]; do sleep 0.1; done
                       exec 9> {wanted}; flock 9; true""")
    try:
        until(lambda: prometheus.firing(alertname="LockblameDeadlock", waiter=one.path,
                                        what="file-lock"), "the alert", 120)
    finally:
        node.run(f"echo 1 | tee {one}/cgroup.kill {other}/cgroup.kill")


def test_a_workload_that_is_nearly_always_stuck_in_short_waits_is_hung(node, prometheus):
    limited = node.cgroup("limited")
    node.run(f"""echo +cpu > /sys/fs/cgroup/cgroup.subtree_control
                 echo 2000 100000 > {limited}/cpu.max""")
    with running(node, inside(limited, "lockload storm none 600 1")):
        until(lambda: prometheus.firing(alertname="LockblameHung", waiter=limited.path,
                                        what="cpu-limit"), "the alert", 180)
    assert not prometheus.query(
        f'max_over_time(lockblame_stuck_seconds{{waiter="{limited.path}"}}[10m]) > 1')


def test_brief_containers_leave_no_series_of_their_own(node):
    node.run("""for number in $(seq 16); do
                  id=$(echo $number | sha256sum | cut -c-64)
                  mkdir /sys/fs/cgroup/system.slice/docker-$id.scope
                  lockload hold pipe 200 - /sys/fs/cgroup/system.slice/docker-$id.scope
                  rmdir /sys/fs/cgroup/system.slice/docker-$id.scope
                done; sleep 12""")
    page = fetch(node.metrics_port, "/metrics")
    counted = re.findall(r'lockblame_waits_total\{waiter="\(short-lived\)",kind="mutex".*} (\d+)',
                         page)
    assert sum(map(int, counted)) >= 16
    assert not re.findall(r'(?:waiter|holder)="[0-9a-f]{12}"', page)
