import json

import pytest

NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"


def examine(guest, prefix="", options=""):
    job = guest.start(f"{prefix} lockblame doctor --json {options}")
    status = job.wait()
    result = json.loads(job.stdout)
    assert status == (0 if result["can_trace"] else 3), job.stderr
    for finding in result["findings"]:
        assert ("fix" in finding) == (finding["verdict"] != "ok"), finding
    return result | {finding["check"]: finding for finding in result["findings"]}


def not_ok(result):
    return {each["check"]: each["verdict"] for each in result["findings"] if "fix" in each}


def test_with_privilege_it_attaches(guest):
    result = examine(guest)
    assert result["can_trace"] and result["probes"]["verdict"] == "ok"
    assert result["features"]
    assert not_ok(result).keys() <= {"runtimes", "journald"}


@pytest.mark.kernels("6.12")
def test_without_privilege_it_still_examines_the_host(guest):
    result = examine(guest, NOBODY)
    assert not result["can_trace"] and "probes" not in result
    assert [check for check, verdict in not_ok(result).items() if verdict == "fatal"] == [
        "capabilities"]
    assert result["btf"]["verdict"] == result["tracepoints"]["verdict"] == "ok"
    job = guest.start(f"{NOBODY} lockblame doctor")
    assert job.wait() == 3
    assert f"fix: {result['capabilities']['fix']}" in job.stdout
    assert job.stderr.count("\n") == 1 and "CAP_BPF" in job.stderr


@pytest.mark.kernels("6.12")
def test_hidden_symbols_are_a_limit(guest):
    hiding = "unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms; exec \"$@\"' -"
    result = examine(guest, hiding)
    assert result["can_trace"] and result["missing"]
    assert result["symbols"]["verdict"] == "limited" and "kallsyms" in result["symbols"]["fix"]


@pytest.mark.kernels("6.12")
def test_runtimes_and_the_cgroup_tree(guest):
    root = guest.run("root=$(mktemp -d); chmod 755 $root; echo $root;"
                     "mkdir -p $root/var/lib/containers/storage/overlay-containers;"
                     "mkdir -p $root/var/lib/docker/containers; chmod 710 $root/var/lib/docker")
    options = f"--host-root {root.strip()}"
    without_bpf = "setpriv --bounding-set -bpf,-sys_admin"
    found = examine(guest, without_bpf, options)["runtimes"]
    assert found["verdict"] == "ok" and "docker" in found["detail"] and "podman" in found["detail"]
    assert "CAP_DAC_READ_SEARCH" in examine(guest, NOBODY, options)["runtimes"]["fix"]
    unmounted = f"unshare -m sh -c 'umount -l /sys/fs/cgroup; exec \"$@\"' - {without_bpf}"
    assert "no cgroup v2" in examine(guest, unmounted)["cgroups"]["detail"]
