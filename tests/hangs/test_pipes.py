"""Writes that block because the reader has stopped reading."""
import pytest

FIFO = 'os.mkfifo("logs"); source = os.open("logs", os.O_RDONLY | os.O_NONBLOCK)'
TO_FIFO = 'sink = os.open("logs", os.O_WRONLY)'
# For each kind of channel: the Python that gives the reader its descriptor `source`, and the Python
# that gives the writer its descriptor `sink`.
ENDS = {
    "fifo": (FIFO, TO_FIFO),
    "stream": ('door = socket.socket(socket.AF_UNIX); door.bind("logs"); door.listen()',
               'own = socket.socket(socket.AF_UNIX); own.connect("logs"); sink = own.fileno()'),
    "datagram": ('own = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); own.bind("logs")\n'
                 'source = own.fileno()',
                 'own = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); own.connect("logs")\n'
                 'sink = own.fileno()'),
    "terminal": ('source, slave = os.openpty(); os.symlink(os.ttyname(slave), "logs")',
                 'sink = os.open("logs", os.O_WRONLY | os.O_NOCTTY)'),
}
DRAIN = "os.set_blocking(source, True)\nwhile True: os.read(source, 1 << 16)"


def start_writer(stage, cgroup, connect, write="os.write(sink, bytes(4096))"):
    """Starts a writer that fills its output, and then prints the ns that one more write takes."""
    return stage.python(cgroup, 'wait_for("listening")', connect, f"""
        os.set_blocking(sink, False)
        for _ in range(3): fill(lambda data: os.write(sink, data)); time.sleep(.1)
        os.set_blocking(sink, True); announce("full")
        with clock(): {write}""")


@pytest.mark.parametrize("kind", ENDS)
def test_the_reader_that_has_stopped_is_named(stage, kind):
    collector, web = stage.cgroups("collector", "web")
    accept = "client = door.accept()[0]; source = client.fileno()" if kind == "stream" else ""
    stage.python(collector, ENDS[kind][0], 'announce("listening")', accept,
                 'wait_for("full"); time.sleep(SECONDS)', DRAIN)
    by_its_clock = int(start_writer(stage, web, ENDS[kind][1]).result())
    message = stage.assert_leads(web, "pipe", culprit=collector)["message"]
    assert kind == "terminal" or "logs" in message
    stage.assert_time(web, "pipe", by_its_clock)


def test_a_server_that_accepts_no_more_connections_is_named(stage):
    server, web = stage.cgroups("server", "web")
    stage.python(server, """
        door = socket.socket(socket.AF_UNIX); door.bind("api"); door.listen(0)
        announce("listening"); wait_for("full"); time.sleep(SECONDS)
        door.accept(); signal.pause()""")
    by_its_clock = stage.python(web, """
        first, second = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        wait_for("listening"); first.connect("api"); announce("full")
        with clock(): second.connect("api")""").result()
    stage.assert_leads(web, "pipe", culprit=server)
    stage.assert_time(web, "pipe", int(by_its_clock))


def test_a_splice_into_a_full_pipe(stage):
    collector, web = stage.cgroups("collector", "web")
    stage.python(collector, FIFO, 'announce("listening"); wait_for("full"); time.sleep(SECONDS)',
                 DRAIN)
    start = 'data = os.memfd_create("data"); os.pwrite(data, b"line", 0)\n' + TO_FIFO
    by_its_clock = int(start_writer(stage, web, start, "os.splice(data, sink, 4)").result())
    stage.assert_leads(web, "pipe", culprit=collector)
    stage.assert_time(web, "pipe", by_its_clock)


def test_a_slow_reader_and_a_workloads_own_reader_are_no_incident(stage):
    collector, web, pager = stage.cgroups("collector", "web", "pager")
    stage.shell(pager, "yes | sleep 999")
    stage.python(collector, FIFO, """
        announce("listening"); wait_for("full")
        while True: os.read(source, 100); time.sleep(.1)""")
    assert int(start_writer(stage, web, TO_FIFO).result()) > 3e9
    stage.assert_nothing_is_said(web, pager)


def test_a_terminal_that_was_stopped_with_ctrl_s_does_not_blame_its_reader(stage):
    emulator, shell = stage.cgroups("emulator", "shell")
    stage.python(emulator, ENDS["terminal"][0], 'os.write(source, b"\\x13"); announce("listening")',
                 'wait_for("full"); time.sleep(3); os.write(source, b"\\x11")', DRAIN)
    assert int(start_writer(stage, shell, ENDS["terminal"][1]).result()) > 2e9
    stage.assert_nothing_is_said(shell)


RELAY = """
    import select
    os.set_blocking(sink, False); announce("listening")
    fill(lambda data: os.write(sink, data)); time.sleep(.5); fill(lambda data: os.write(sink, data))
    in_thread("idle", signal.pause); select.select([], [sink], [])"""


@pytest.mark.parametrize("family", ["unix", "tcp"])
def test_a_relay_that_never_blocks_leads_on_to_a_suspect(stage, family):
    receiver, relay, web = stage.cgroups("receiver", "relay", "web")
    new = "own = socket.socket(socket.AF_UNIX)" if family == "unix" else "own = socket.socket()"
    address = '"onward"' if family == "unix" else '("127.0.0.1", 5514)'
    stage.python(receiver, new, f"""
        own.bind({address}); own.listen(); announce("receiving"); client = own.accept()[0]
        wait_for("full"); time.sleep(SECONDS)
        while client.recv(1 << 20): pass""")
    stage.python(relay, FIFO, new, f'wait_for("receiving"); own.connect({address})',
                 "sink = own.fileno()", RELAY, DRAIN)
    start_writer(stage, web, TO_FIFO).result()
    message = stage.assert_leads(web, "pipe", suspect=receiver)["message"]
    assert f"The reader, {relay.path}, is only a fellow victim" in message


def test_a_reader_that_is_stuck_on_a_socket_of_its_own_stays_the_culprit(stage):
    driver, web = stage.cgroups("driver", "web")
    stage.python(driver, FIFO, """
        out, unread = socket.socketpair(); announce("listening")
        while True: out.send(bytes(4096))""")
    start_writer(stage, web, TO_FIFO)
    stage.ongoing_hang(web, "pipe")
    stage.guest.run("sleep 2")
    assert stage.assert_leads(web, "pipe", culprit=driver)["incidents"] == 1


def test_a_reader_that_blocks_in_turn_leads_on_to_the_culprit(stage):
    receiver, relay, web = stage.cgroups("receiver", "relay", "web")
    stopped = stage.shell(receiver,
                          "mkfifo onward logs; touch made.done; exec cat onward > /dev/null")
    stage.wait_for("made")
    stage.shell(relay, "exec 3> onward; touch listening.done; exec cat logs >&3")
    stage.wait_for("listening")
    stage.guest.run("sleep 1")
    stopped.signal("STOP")
    stage.shell(web, "exec yes > logs")
    stage.ongoing_hang(web, "pipe", root_cause__state="stopped")
    stage.guest.run("sleep 1")
    assert stage.assert_leads(web, "pipe", culprit=receiver)["incidents"] == 1


def test_a_fifo_whose_reader_has_gone_names_nobody(stage):
    web, = stage.cgroups("web")
    stage.shell(web, "mkfifo logs; exec yes 1<> logs")
    assert stage.ongoing_hang(web, "pipe")["unknown_reason"] == "abandoned"
    stage.assert_leads(web, "pipe")
