"""How `lockblame run` checks its options. It runs without privilege here, so it loads no probes."""
import os
import re
import socket
import subprocess

import pytest

from lab.paths import LOCKBLAME, ROOT

UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
IDS = ",".join(map(str, range(1, 65)))


def lockblame(*arguments, **variables):
    return subprocess.run([*UNPRIVILEGED, LOCKBLAME, *arguments], capture_output=True, text=True,
                          env={"PATH": os.environ["PATH"], **variables}, timeout=60)


def assert_refused(result, *words, status=2):
    assert (result.returncode, result.stdout) == (status, "")
    assert re.fullmatch(r"lockblame: [^\n]+\n", result.stderr)
    assert all(word in result.stderr for word in words), result.stderr


def test_bare_help_leads_with_top():
    result = lockblame()
    assert result.returncode == 0 and result.stdout.startswith("sudo lockblame top")


def test_version_is_the_projects():
    version = re.search(r"lockblame VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert lockblame("--version").stdout == f"lockblame {version}\n"


def test_a_misspelt_command_gets_the_nearest():
    assert_refused(lockblame("rnu"), "'rnu'", "nearest is run")


@pytest.mark.parametrize("option, words", [
    ("--intervall=1s", "nearest is --interval"), ("--interval=10", "is not a duration"),
    ("--interval=99ms", "100ms"), ("--interval=0", "100ms"), ("--stall=999us", "1ms"),
    ("--duration=-1s", "'-1s'"), ("--max-stack=49", "0 to 48"), ("--max-rows=-1", "'-1'"),
    ("--max-rows", "missing"), ("--cpu=4096", "0 to 4095"), ("--cpu=3-1", "backwards"),
    (f"--pid={IDS},65", "at most 64"), (f"--tid={IDS},65", "at most 64"), ("--pid=0", "'0'"),
    (f"--exclude-cgroup={IDS},65", "at most 64"), ("--cgroup=", "empty"), ("--pod=a,,b", "empty"),
    ("--kind=futex", "spinlock"), ("--split=pod", "caller, instance, thread"),
    ("--output=syslog", "journald"), ("--output=stdout,bufer=1M", "types and buffer"),
    ("--metrics=9464", "ADDRESS:PORT"), ("--host-root=/absent", "/absent"),
    ("--runtime-root=rkt=/data", "'rkt'"), ("--runtime-root=docker", "RUNTIME=DIR"),
    ("--stall=1\n\x1b[2J", r"\x0a\x1b"),
], ids=lambda text: ascii(text[:24]))
def test_a_bad_option_is_named(option, words):
    assert_refused(lockblame("run", option), option.split("=")[0], words)


def test_the_limits_themselves_are_accepted():
    result = lockblame("run", "--check-config", "--interval=100ms", "--stall=1ms", "--cpu=0-4095",
                       "--max-stack=48", f"--pid={IDS}", f"--tid={IDS}", f"--cgroup-id={IDS}",
                       f"--exclude-cgroup-id={IDS}")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


def test_cgroups_by_path_and_by_id_share_their_limit():
    assert_refused(lockblame("run", f"--cgroup-id={IDS}", "--cgroup=/"), "at most 64")


@pytest.mark.parametrize("check", [[], ["--check-config"]])
@pytest.mark.parametrize("sink", [
    "file:{}", "unix-listen:{}/plain", "unix-connect:{}/plain",
    "unix-listen:{}/socket,group=no-such-group"])
def test_a_bad_place_is_bad_usage_even_where_tracing_is_not_allowed(tmp_path, sink, check):
    (tmp_path / "plain").write_text("precious")
    sink = sink.format(tmp_path)
    assert_refused(lockblame("run", "--output", sink, *check), sink.split(",")[0])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("kind", ["file", "unix-listen"])
def test_a_folder_that_is_not_there_yet_is_worth_another_try(tmp_path, kind):
    sink = f"{kind}:{tmp_path}/absent/events"
    assert_refused(lockblame("run", "--output", sink), sink, "no folder", status=1)
    assert_refused(lockblame("run", "--output", sink, "--check-config"), sink, "no folder")


def test_a_taken_port_is_worth_another_try():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = "%s:%d" % taken.getsockname()
        assert_refused(lockblame("run", "--metrics", address), address, "in use", status=1)


@pytest.mark.parametrize("command", [["run"], ["report", "--duration=1s"]])
@pytest.mark.parametrize("limit", [8, 40, 127])
def test_a_low_limit_on_open_files_is_named(command, limit):
    result = subprocess.run([*UNPRIVILEGED, "prlimit", f"--nofile={limit}", LOCKBLAME, *command],
                            capture_output=True, text=True)
    assert_refused(result, f"open files is {limit}", "LimitNOFILE", status=1)


def test_without_privilege_it_cannot_trace_and_leaves_no_socket(tmp_path):
    assert_refused(lockblame("run", f"--output=unix-listen:{tmp_path}/socket"), status=3)
    assert not list(tmp_path.iterdir())


def test_check_config_makes_nothing_and_accepts_a_running_agents_socket(tmp_path):
    with socket.socket(socket.AF_UNIX) as live:
        live.bind(f"{tmp_path}/socket")
        live.listen()
        outputs = f"file:{tmp_path}/events,unix-listen:{tmp_path}/socket"
        assert lockblame("run", "--check-config", LOCKBLAME_OUTPUT=outputs).returncode == 0
    assert os.listdir(tmp_path) == ["socket"]


def test_variables_are_named_in_errors_and_slips_are_pointed_out():
    assert_refused(lockblame("run", LOCKBLAME_MIN_WAIT="soon"), "LOCKBLAME_MIN_WAIT", "'soon'")
    result = lockblame("run", "--check-config", LOCKBLAME_MINWAIT="1s", LOCKBLAME_PORT="tcp://",
                       LOCKBLAME_SERVICE_HOST="x")
    assert result.returncode == 0
    assert re.findall("ignoring.*", result.stderr) == [
        "ignoring LOCKBLAME_MINWAIT: did you mean LOCKBLAME_MIN_WAIT?"]


@pytest.mark.parametrize("content, words", [
    (b"\xef\xbb\xbf# note\r\nmax-row = 5\r\n", ":2: unknown key 'max-row'"),
    ("stall = 0".encode("utf-16"), "UTF-8"), (b"#" * 32769, "over 32 KiB"),
    (b"a" + b".a" * 16380 + b"=1", ":1:"), (b"pod = " + b"[" * 32000, ":1:"),
], ids=["misspelt", "utf-16", "large", "deep-key", "deep-list"])
def test_a_bad_config_file_is_named(tmp_path, content, words):
    config = tmp_path / "my.toml"
    config.write_bytes(content)
    assert_refused(lockblame("run", LOCKBLAME_CONFIG=str(config)), str(config), words)


def test_a_missing_config_file_is_named():
    assert_refused(lockblame("run", "--config=/absent.toml"), "/absent.toml", "No such file")


def test_the_default_config_is_valid_with_all_that_it_suggests(tmp_path):
    shipped = (ROOT / "packaging/systemd/lockblame.toml").read_text()
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (\S+ = )", r"\1", shipped))
    result = lockblame("run", "--check-config", "--config", tmp_path / "all.toml")
    assert result.returncode == 0, result.stderr


def test_the_man_page_has_every_option():
    options = set(re.findall(r"(?m)^  (--[a-z-]+)", lockblame("run", "--help").stdout))
    assert "--min-wait" in options
    man_page = lockblame("help", "--man").stdout.replace("\\-", "-")
    assert options <= set(re.findall(r"--[a-z-]+", man_page))


@pytest.mark.parametrize("typed, offered", [
    ("ru", ["run"]), ("run --max", ["--max-rows", "--max-stack"]), ("run --hide h", ["holder"]),
    ("run --split = t", ["thread"]), ("run --config my", [])])
def test_bash_completes(typed, offered):
    script = lockblame("help", "--bash-completion").stdout + f"""
        COMP_WORDS=(lockblame {typed}) COMP_CWORD={len(typed.split())}
        _lockblame lockblame "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered
