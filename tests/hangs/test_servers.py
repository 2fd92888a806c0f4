"""Waits for a file server, for a virus scanner (fanotify), and for another task's path lookup."""
from lab.scenes import of
from lab.stage import SECONDS


def test_a_dead_nfs_server_is_named_with_its_mount_point(stage):
    web, = stage.cgroups("web")
    with stage.dead_nfs_mount() as mount:
        client = stage.python(web, f'with clock(): os.path.exists("{mount}")')
        cause = stage.ongoing_hang(web, "nfs")["cause"]
        stage.guest.run(f"sleep {SECONDS}")
    by_its_clock = int(client.result())
    assert (cause["server"], cause["path"]) == ("127.0.0.1", mount)
    assert f"127.0.0.1, mounted on {mount}" in stage.assert_leads(web, "nfs")["message"]
    stage.assert_time(web, "nfs", by_its_clock)


def test_waits_that_are_seen_as_they_begin_name_the_server_too(stage):
    """A thread starts every 25 ms, so that whenever the agent looks, one wait has just begun."""
    web, = stage.cgroups("web")
    with stage.dead_nfs_mount() as mount:
        clients = stage.python(web, f"""
            import threading
            for _ in range(100):
                threading.Thread(target=os.path.exists, args=["{mount}"]).start()
                time.sleep(0.025)
            announce("started")""")
        stage.wait_for("started")
        stage.guest.run(f"sleep {SECONDS}")
    clients.result()
    stage.watcher.catch_up()
    hangs = stage.watcher.hangs(of(web, {"cause.kind": "nfs"}))
    assert {(hang["cause"].get("server"), hang["cause"].get("path")) for hang in hangs} == {
        ("127.0.0.1", mount)}
    assert len({hang["hang"]["id"] for hang in hangs}) == 1


def test_a_slow_9p_server_is_no_disk(stage):
    server, web = stage.cgroups("server", "web")
    stage.python(server, """
        import ninep_server
        ninep_server.serve(5640, SECONDS, lambda: announce("listening"))""")
    stage.wait_for("listening")
    stage.guest.run(f"""modprobe 9pnet_fd; mkdir {stage.folder}/share
                        mount -t 9p -o trans=tcp,port=5640 127.0.0.1 {stage.folder}/share""")
    stage.python(web, 'os.path.exists("share/file")').result()
    message = stage.assert_leads(web, "file-server")["message"]
    assert f"127.0.0.1, mounted on {stage.folder}/share" in message


SCANNER = """
    import ctypes
    CONTENT, ADD, OPEN_PERMISSION, HERE, ALLOW = 4, 1, 0x10000, -100, 1
    group = libc.fanotify_init(CONTENT, os.O_RDONLY)
    assert libc.fanotify_mark(group, ADD, ctypes.c_uint64(OPEN_PERMISSION), HERE, b"upload") == 0
    announce("NAME")
    while True:
        file, = struct.unpack_from("16xi", os.read(group, 24))
        time.sleep(DELAY); os.write(group, struct.pack("iI", file, ALLOW)); os.close(file)"""


def start_scanner(stage, cgroup, name, delay):
    stage.guest.run(f"[ -e {stage.folder}/upload ] || touch {stage.folder}/upload")
    stage.python(cgroup, SCANNER.replace("NAME", name).replace("DELAY", str(delay)))
    stage.wait_for(name)


def test_of_two_scanners_the_one_that_does_not_answer_is_named(stage):
    slow, quick, web = stage.cgroups("slow", "quick", "web")
    start_scanner(stage, slow, "slow", SECONDS)
    start_scanner(stage, quick, "quick", 0)
    by_its_clock = int(stage.python(web, 'with clock(): os.open("upload", os.O_RDONLY)').result())
    assert "runs that scanner" in stage.assert_leads(web, "scanner", culprit=slow)["message"]
    stage.assert_time(web, "scanner", by_its_clock)


def test_a_scanner_that_slows_every_open_is_named(stage):
    scanner, web = stage.cgroups("scanner", "web")
    start_scanner(stage, scanner, "scanning", 0.02)
    stage.python(web, 'for _ in range(150): os.close(os.open("upload", os.O_RDONLY))').result()
    stage.assert_leads(web, "scanner", culprit=scanner)


def test_a_second_lookup_leads_through_the_first_to_the_server(stage):
    server, first, second = stage.cgroups("server", "first", "second")
    stage.mount_slow_fuse(server)
    stage.python(first, 'wait_for("mounted"); wait_for("ready"); announce("asking")',
                 'os.path.exists("mnt/slow")')
    lookup = stage.python(second, """
        announce("ready"); wait_for("asking"); time.sleep(.2)
        with clock(): os.path.exists("mnt/slow")""")
    hang = stage.ongoing_hang(second, "lookup")
    assert (hang["holder"]["name"], hang["root_cause"]["name"]) == (first.path, server.path)
    assert hang["holder"]["cause"]["path"] == f"{stage.folder}/mnt"
    lookup.result()
    verdict = stage.verdict()
    assert (verdict["waiter"], verdict["culprit"]) == (second.path, server.path)
    culprits = {each["culprit"]["name"] for each in stage.watcher.incidents(of(second))}
    assert culprits == {server.path}
