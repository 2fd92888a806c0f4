"""Containers that do not finish exiting or pausing."""
import pytest

from lab.stage import SECONDS


def start_container(stage, cgroup):
    """Starts a process as pid 1 of a new pid namespace. Returns its pid as seen from outside."""
    stage.guest.start(f"exec unshare -pf bash -c 'echo 0 > {cgroup}/cgroup.procs; exec sleep 999'")
    return stage.guest.run(f"""until read -r first < {cgroup}/cgroup.procs; do sleep 0.1; done
                               until [ "$(< /proc/$first/comm)" = sleep ]; do sleep 0.1; done
                               echo $first""").strip()


def test_an_exit_waits_for_the_parent_that_does_not_reap(stage):
    shim, pod = stage.cgroups("shim", "pod")
    first = start_container(stage, pod)
    parent = stage.shell(shim, f"exec nsenter -t {first} -p sleep 999").pid
    microseconds = stage.guest.run(f"""
        until [[ $(< /proc/{parent}/task/{parent}/children) ]]; do sleep 0.1; done
        kill -STOP {parent}; start=${{EPOCHREALTIME/.}}; kill -KILL {first}; sleep {SECONDS}
        kill -CONT {parent}; echo $((${{EPOCHREALTIME/.}} - start))""")
    message = stage.assert_leads(pod, "exit", culprit=shim)["message"]
    assert "has not reaped that process, while it is stopped" in message
    stage.assert_time(pod, "exit", int(microseconds) * 1000)


@pytest.mark.parametrize("order, words", [("kill", "exiting"), ("freeze", "being paused")])
def test_a_wait_that_is_in_the_way_of_a_kill_or_a_pause_says_so(stage, order, words):
    server, pod = stage.cgroups("server", "pod")
    mounted = stage.mount_slow_fuse(server)
    stage.python(pod, 'wait_for("mounted"); announce("asking"); os.path.exists("mnt/slow")')
    stage.wait_for("asking")
    stage.guest.run(f"sleep 0.3; kill -STOP {mounted.pid}; echo 1 > {pod}/cgroup.{order}")
    stage.ongoing_hang(pod, "fuse")
    message = stage.assert_leads(pod, "fuse", culprit=server)["message"]
    assert f"That wait keeps one of its processes from {words}" in message
