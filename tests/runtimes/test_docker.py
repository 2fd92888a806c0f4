from lab.guest import CGROUPS
from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import Trace
from runtimes.known_wait import ONE_WINDOW, RUN, WAIT, assert_waited, known_rows

BRIEF_WAIT = "lockload hold pipe 200 - -"


def start(host, name, options=""):
    host.use_docker()
    return host.run(f"docker {RUN} --detach --name {name} {options} {IMAGE}", SLOW_S).strip()


def test_a_container_that_was_there_first(host):
    full_id = start(host, "web", "--label com.example.team=shop")
    with Trace(host, *ONE_WINDOW, "--label", "com.example.team") as trace:
        waited = host.run(f"docker exec web {WAIT}")
    assert_waited(trace.events, "web", waited, {
        "relation": "self", "waiter.labels": {"com_example_team": "shop"},
        "waiter.container": {"id": full_id, "name": "web", "image": {"name": IMAGE},
                             "runtime": "docker"}})


def test_a_container_that_lives_under_a_second_and_is_removed(host):
    host.use_docker()
    with Trace(host, *ONE_WINDOW, "--container", "brief") as trace:
        waited = host.run(f"docker {RUN} --rm --name brief {IMAGE} {BRIEF_WAIT}", SLOW_S)
    assert_waited(trace.events, "brief", waited, {"waiter.role": "container"})


def test_a_restarted_container_is_a_new_cgroup_with_the_same_name(host):
    start(host, "phoenix")
    with Trace(host, *ONE_WINDOW) as trace:
        before = host.run(f"docker exec phoenix {WAIT}")
        host.run("docker restart --time 0 phoenix", SLOW_S)
        after = host.run(f"docker exec phoenix {WAIT}")
    rows = known_rows(trace.events, {"waiter.name": "phoenix"})
    ids = sorted({row["waiter"]["cgroup"]["id"] for row in rows}, key=int)
    for cgroup_id, waited in zip(ids, [before, after], strict=True):
        assert_waited(known_rows(rows, {"waiter.cgroup.id": cgroup_id}), "phoenix", waited, {})


def test_a_container_cannot_pass_as_its_neighbour(host):
    victim = f"docker-{start(host, 'victim')}.scope"
    forger = f"docker-{start(host, 'forger')}.scope"
    real, forged = f"{CGROUPS}/system.slice/{victim}", f"{CGROUPS}/system.slice/{forger}/{victim}"
    with Trace(host, *ONE_WINDOW) as trace:
        waited = host.run(f"mkdir {forged}; lockload hold pipe 400 {forged} {real}")
    assert_waited(trace.events, "victim", waited, {
        "relation": "neighbour", "holder.name": f"forger/{victim[7:19]}",
        "holder.container.name": None, "holder.container.outer_id": forger[7:71]})
