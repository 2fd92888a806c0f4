"""Pressure, which says how much a workload was held up, and the details that say where: user
stacks, command lines and file paths."""
import statistics

import pytest

from lab import events
from lab.guest import CGROUPS, wait_for
from lab.scenes import inside, mounted, of, running
from lab.trace import UNFOLDED, Trace
from views.samples import lines, report_rows

METRICS = "127.0.0.1:9464"


@pytest.fixture(scope="module")
def parent(booted):
    cgroup = booted.cgroup("answers")
    for each in CGROUPS, cgroup:
        booted.run(f"echo +cpu +memory > {each}/cgroup.subtree_control")
    return cgroup


@pytest.fixture(scope="module")
def agent(booted, parent):
    # Load modules before the agent starts. After a load it holds some rows back until it has read
    # the new symbols, and those rows may then come too late to count towards pressure.
    booted.run("modprobe -a virtio_blk ext4 crc32c_generic loop overlay || true")
    with Trace(booted, "--cgroup-id", parent.id, "--interval", "1s", *UNFOLDED, "--user-stacks",
               "--show-command-lines", "--metrics", METRICS) as trace:
        yield trace


def summed(agent, cgroup, figure):
    """Sums one field of the cgroup's `pressure` events, after the agent has written all so far.

    To know that it has, this stages two waits in turn, and waits for the event of each.
    """
    for _ in range(2):
        marker = cgroup.guest.cgroup(f"{cgroup.path.split('/')[1]}/marker")
        cgroup.guest.run(f"lockload hold pipe 50 - {marker}")
        agent.wait_for(of(marker, {"type": "pressure"}))
    return sum(event["pressure"].get(figure, 0) for event in agent.pressure(of(cgroup)))


def test_ten_threads_that_wait_together_count_once(guest, parent, agent, figure):
    waiter = parent.child("ten")
    own_clock = max(map(int, guest.run(f"lockload hold file 3000 - {waiter} 10").split()))
    wall = summed(agent, waiter, "lock_ns")
    figure(f"pressure of ten threads: {wall / own_clock:.3f} of the longest's own clock")
    assert wall == pytest.approx(own_clock, rel=0.05)
    assert events.total_ns(agent.rows(of(waiter))) > 9 * wall
    page = guest.run(
        f"printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' | socat -t 30 - TCP:{METRICS},shut-none")
    series = f'lockblame_pressure_seconds_total{{waiter="{waiter.path}",resource="lock"}} '
    assert float(page.partition(series)[2].split()[0]) == pytest.approx(wall / 1e9, rel=0.02)


def test_short_waits_add_up_to_their_wall_time(guest, parent, agent, figure):
    victim = parent.child("reader")
    own_clock = int(guest.run(f"/run/lab/hangs/direct_reads.sh {parent.child('log')} {victim} 5"))
    wall, alone = summed(agent, victim, "blocking_ns"), events.total_ns(agent.blocking(of(victim)))
    figure(f"pressure of short waits: {wall / alone:.3f} of their sum, "
           f"{wall / own_clock:.3f} of their own clock")
    assert wall == pytest.approx(alone, rel=0.05)


@pytest.mark.kernels("6.1", "7.3")
def test_the_kernels_own_figures_stand_beside_them(guest, parent, agent):
    limited = parent.child("limited")
    guest.run(f"echo 20000 100000 > {limited}/cpu.max")
    with running(guest, inside(limited, "taskset -c 1 lockload storm none 600 1")):
        guest.run("sleep 5")
    shares = [event["pressure"].get("throttled_ns", 0) / event["interval_ns"]
              for event in agent.pressure(of(limited))]
    assert statistics.median(shares) == pytest.approx(0.8, abs=0.15)
    assert agent.pressure(of(limited))[-1]["pressure"].keys() >= {"cpu_ns", "io_ns", "memory_ns"}


def test_a_stall_has_the_functions_of_a_program_that_only_its_container_sees(guest, parent, agent):
    waiter = parent.child("shop")

    # The agent waits only briefly for a program's symbols. If the file is not yet cached, the event
    # has offsets in place of names, and the stall's next event tries again.
    def with_names():
        stalls = agent.stalls(of(waiter, {"stall.state": "ongoing", "lock.kind": "percpu-rwsem"}))
        return next((stall["waiter"] for stall in stalls if not any(
            frame.startswith("0x") for frame in stall["waiter"]["user_stack"][:4])), None)

    with mounted(guest, "ext4") as data, mounted(guest, "overlay") as image:
        guest.run(f"cp $(command -v cart) {image}")
        job = guest.start(f"exec > {data}/orders; fsfreeze -f {data}; " + inside(
            waiter, f"""unshare -m sh -c 'mount --bind {image} /mnt; exec /mnt/cart 7 "a b"'"""))
        try:
            stuck = wait_for(with_names, "a stall whose first frames have names")
        finally:
            guest.run(f"fsfreeze -u {data}")
        job.result()
    assert stuck["process"]["command_line"] == "/mnt/cart 7 a b"
    assert stuck["user_stack"][0].endswith("write (libc.so.6)")
    assert stuck["user_stack"][1:4] == ["shop::save(char const*) (cart)",
                                        "shop::check_out(char const*) (cart)", "main (cart)"]


@pytest.mark.kernels("6.12")
def test_a_program_on_a_mount_that_hangs_costs_only_its_own_names(guest):
    parent = guest.cgroup("tenants")
    hostile, shop = parent.child("hostile"), parent.child("shop")
    folder = guest.run("modprobe fuse; mktemp -d").strip()
    serve = (f"import fuse_server; fuse_server.serve('{folder}', 600, "
             "lambda: print('mounted', flush=True))")
    readers = "pgrep -cx lockblame-elf || true"

    def has_names():
        return any("main (cart)" in stall["waiter"].get("user_stack", [])
                   for stall in trace.stalls(of(shop)))

    with mounted(guest, "ext4") as data:
        # The program is started as `slow`, and the FUSE server is then mounted over its folder. The
        # server takes 600 s to look up that name, so the agent's symbol reader hangs on it.
        jobs = [guest.start(f"cp $(command -v cart) {folder}/slow; exec > {data}/orders; "
                            f"fsfreeze -f {data}; " + inside(hostile, f"{folder}/slow 7"))]
        wait_for(lambda: guest.run("pgrep -x slow || true"), "the program")
        server = guest.start(f'cd /run/lab/hangs; exec python3 -Sc "{serve}"')
        try:
            wait_for(lambda: server.stdout, "the mount")
            others = int(guest.run(readers))
            with Trace(guest, "--cgroup", parent, "--user-stacks") as trace:
                trace.wait_for(of(hostile, {"hang.state": "ongoing"}))
                jobs.append(guest.start(inside(shop, f"cart 7 1<> {data}/orders")))
                wait_for(has_names, "the names of the other tenant")
            assert int(guest.run(readers)) > others, "the agent has exited while a reader hangs"
        finally:
            guest.run(f"fsfreeze -u {data}; kill -KILL {server.pid}; umount -l {folder}")
        for job in jobs:
            job.wait()


def test_a_stuck_memory_map_does_not_hide_its_process(guest, parent, agent):
    culprit, victim = parent.child("heap"), parent.child("ps")
    guest.run(f"/run/lab/hangs/ps_hangs.sh {culprit} {victim} 9")
    agent.wait_for(of(victim, {"stall.state": "ended"}))
    # Not every event has the holder's user stack. A task throttled by memory.high wakes now and
    # then, and the agent drops a stack if the task ran while it was being read.
    stalls = events.select(agent.events, of(victim, {"holder.cause.kind": "memory-limit"}))
    holders = [stall["holder"] for stall in stalls if "user_stack" in stall["holder"]]
    assert holders
    for holder in holders:
        assert holder["process"]["command_line"].startswith("/usr/bin/python3 -ISc import")
        assert "madvise" in holder["user_stack"][0]


def test_a_stall_has_its_files_path(guest, parent, agent):
    waiter = parent.child("writer")
    with mounted(guest, "ext4") as folder:
        guest.run(f"mkdir -p {folder}/a/b; lockload hold file 700 - {waiter} 1 {folder}/a/b")
    lock = agent.wait_for(of(waiter, {"stall.state": "ongoing", "lock.kind": "rwsem"}))["lock"]
    assert lock["path"].startswith("/a/b/") and lock["path"].endswith("/file")


def test_an_id_chooses_the_same_waiters_from_saved_events_as_it_did_live(guest, parent, agent):
    deep = parent.child("a").child("b")
    guest.run(f"lockload hold pipe 50 - {deep}")
    summed(agent, deep, "lock_ns")
    saved = agent.events
    rows = report_rows("--cgroup-id", parent.id, stdin=lines(saved))
    assert deep.path in {row["waiter"] for row in rows}
    assert events.total_ns(rows) == events.total_ns(event for event in saved if "wait" in event)
    assert report_rows("--exclude-cgroup-id", parent.id, stdin=lines(saved)) == []
