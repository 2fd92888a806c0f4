import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from lab.events import field
from lab.paths import LOCKBLAME, ROOT

WEB = "63d949b42b1f" + "0" * 52
SCOPE = f"/system.slice/docker-{WEB}.scope"
SECRET = "hunter2-d41d8cd9"


def run(*arguments, stdin=b"", program=LOCKBLAME, **options):
    return subprocess.run([program, "identify", *arguments], input=stdin, capture_output=True,
                          timeout=60, **options)


def identify(*arguments, **options):
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, b"")
    return [json.loads(line) for line in result.stdout.splitlines()]


def docker_config(root, name="web"):
    file = root / "containers" / WEB / "config.v2.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"Name": f"/{name}", "Config": {
        "Image": "shop/web:3", "Env": [f"TOKEN={SECRET}"], "Cmd": ["serve", SECRET],
        "Labels": {"com.example.team": "shop", "token": SECRET}}}))
    return file


def test_every_known_path(tmp_path):
    lines = (ROOT / "tests/unit/cgroup/paths.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    paths = "\n".join(case["path"] for case in cases)
    found = identify("--host-root", tmp_path, stdin=paths.encode())
    for case, workload in zip(cases, found, strict=True):
        expected = {"cgroup.path": case["path"], **case["expect"]}
        assert {key: field(workload, key) for key in expected} == expected


def test_names_come_from_the_host_root_and_secrets_do_not(tmp_path):
    docker_config(tmp_path / "var/lib/docker")
    assert identify("--host-root", tmp_path, "--label", "com.example.team", SCOPE) == [{
        "name": "web", "role": "container", "cgroup": {"path": SCOPE},
        "container": {"id": WEB, "name": "web", "image": {"name": "shop/web:3"},
                      "runtime": "docker"},
        "labels": {"com_example_team": "shop"}}]


def test_a_broken_file_is_not_quoted(tmp_path):
    file = docker_config(tmp_path)
    assert identify("--runtime-root", f"docker={tmp_path}", SCOPE)[0]["name"] == "web"
    file.write_text(file.read_text().rpartition(SECRET)[0] + SECRET)
    assert identify("--runtime-root", f"docker={tmp_path}", SCOPE) == identify(SCOPE)


def test_any_bytes_stay_text(tmp_path):
    docker_config(tmp_path, name='w\x1b[2J\n"b')
    named, raw = identify("--runtime-root", f"docker={tmp_path}", SCOPE, b"/caf\xe9")
    assert (named["name"], raw["name"]) == ('w\\x1b[2J\\x0a"b', "/caf\\xe9")


@pytest.mark.parametrize("text", [
    "{}", "{}/\n", "\ufeff{}\r\n\r\n", "\n  {} \t\n", "/sys/fs/cgroup{}\n", ".{}\n",
    "0::{}\n", "0::{} (deleted)\n", "4:cpu,cpuacct:{}\n"])
def test_each_way_of_writing_a_path(text):
    assert identify(stdin=text.format(SCOPE).encode()) == identify(SCOPE)


def test_arguments_and_standard_input_keep_their_order():
    found = identify("/a", "-", "/d", stdin=b"/b\r/c\n")
    assert [workload["name"] for workload in found] == ["/a", "/b", "/c", "/d"]


def test_only_a_cgroup_that_exists_has_an_id():
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    trees = [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    if not trees:
        pytest.skip("this machine has no cgroup2 mount")
    ids = [field(workload, "cgroup.id") for workload in identify("/", "/absent", "/..")]
    assert ids == [str(os.stat(trees[0]).st_ino), None, None]


def test_needs_no_privilege():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        docker_config(Path(folder)).chmod(0)
        found = identify("--runtime-root", f"docker={folder}", SCOPE,
                         program=shutil.copy(LOCKBLAME, folder), user=os.geteuid() or 65534)
    assert found[0]["name"] == WEB[:12]


@pytest.mark.parametrize("arguments, stdin, cause", [
    (["--host-root", "/absent", "/"], b"", "/absent"),
    (["--runtime-root", "rkt=/data", "/"], b"", "rkt"),
    ([""], b"", "path 1 is empty"),
    ([], b"\r\n" + b"/a" * 100_000, "line 2 of standard input is over 4096 bytes"),
    ([], "/a\n".encode("utf-16"), "UTF-8"),
], ids=["host root", "runtime", "empty", "long", "UTF-16"])
def test_bad_input_is_named(arguments, stdin, cause):
    result = run(*arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (2, b"")
    assert cause in result.stderr.decode() and result.stderr.count(b"\n") == 1
