from lab.systemd_guest import IMAGE, SLOW_S
from lab.trace import UNFOLDED, Trace
from runtimes.known_wait import RUN, WAIT

SECRET = "hunter2-d41d8cd9"
FILES = ["/var/lib/docker/containers/*/config.v2.json",
         "/var/lib/containers/storage/overlay-containers/*/userdata/config.json",
         "/run/containerd/io.containerd.runtime.v2.task/default/*/config.json"]
NAMES = ["vault-docker", "vault-podman", "vault-ctr"]


def test_a_secret_in_the_environment_is_in_no_output(host):
    host.use_docker()
    host.use_podman()
    secret = f"--env TOKEN={SECRET} --label token={SECRET}"
    host.run(f"""docker {RUN} --detach {secret} --name vault-docker {IMAGE}
                 podman {RUN} --detach {secret} --name vault-podman {IMAGE}
                 ctr run --detach {secret} {IMAGE} vault-ctr""", SLOW_S)
    for files in FILES:
        host.run(f"grep -q {SECRET} {files}")
    # The secret is in the environment variable TOKEN. `--label TOKEN` asks for a label of that
    # name, and must not make the agent print the variable.
    with Trace(host, *UNFOLDED, "--interval", "1s", "--label", "TOKEN", "--output", "stdout",
               "--output", "journald", "--output", "file:/tmp/events",
               "--metrics", "127.0.0.1:9464") as trace:
        host.run(f"""docker exec vault-docker {WAIT}
                     podman exec vault-podman {WAIT}
                     ctr task exec --exec-id wait vault-ctr {WAIT}""", SLOW_S)
        trace.wait_for({"type": "contention", "waiter.name": "vault-ctr"})
        metrics = host.run("curl -fsS http://127.0.0.1:9464/metrics")
    outputs = [trace.job.stdout + trace.job.stderr, metrics, *map(host.run, [
        "cat /tmp/events",
        "journalctl --sync; journalctl --all -o json SYSLOG_IDENTIFIER=lockblame",
        "{ find /sys/fs/cgroup -type d || true; } | lockblame identify --label TOKEN"])]
    for output in outputs:
        assert all(name in output for name in NAMES)
        assert SECRET not in output
