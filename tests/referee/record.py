"""Records the lock events of one lockdep class with ftrace, and parses the raw buffers."""
import contextlib
import itertools
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from lab.guest import Guest

TRACING = "/sys/kernel/tracing"
NAMED = ["lock/lock_acquire", "lock/lock_acquired", "lock/lock_release"]
OTHERS = ["lock/contention_begin", "lock/contention_end", "cgroup/cgroup_attach_task",
          "task/task_newtask", "sched/sched_waking"]
IF_PRESENT = ["lock/contended_release"]  # Linux 7.3 has it
PAGE = 4096
PADDING, TIME_EXTEND, TIME_STAMP = 29, 30, 31
IN_INTERRUPT = 0x08 | 0x10 | 0x40


class LostRecords(Exception):
    """Some records are missing from the trace, so it must not be used to score the agent."""


@dataclass(frozen=True)
class Record:
    time: int
    cpu: int
    event: str
    fields: dict[str, int]

    @property
    def interrupt(self) -> int:
        return self.fields["common_flags"] & IN_INTERRUPT


class Recorder:
    """Keeps the tracepoints on for the length of a `with` block, since switching them is slow."""

    def __init__(self, guest: Guest):
        self._guest = guest
        self._traces = itertools.count()

    def __enter__(self) -> "Recorder":
        self._guest.run(f"""
            [ -e {TRACING}/trace ] || mount -t tracefs none {TRACING}
            cd {TRACING}; echo 0 > tracing_on; echo mono > trace_clock
            for event in {" ".join(NAMED + OTHERS)} \\
                $(cd events; ls -d {" ".join(IF_PRESENT)} 2> /dev/null); do
              echo "$(< events/$event/format)" > /lab/${{event#*/}}.format
              echo 1 > events/$event/enable
            done""")
        return self

    def __exit__(self, *_: object) -> None:
        self._guest.run(f"echo > {TRACING}/set_event")

    @contextlib.contextmanager
    def recording(self, lockdep_name: str, buffer_kb: int = 8192) -> Iterator[Path]:
        """Records the locks whose lockdep name matches the glob, for the length of a `with` block.

        Yields a folder, which has the trace only after the block has ended.
        """
        folder = self._guest.shared / f"trace{next(self._traces)}"
        folder.mkdir()
        self._guest.run(f"""
            cd {TRACING}; echo {buffer_kb} > buffer_size_kb; : > trace
            for event in {" ".join(NAMED)}; do
              echo 'name ~ "{lockdep_name}"' > events/$event/filter
            done
            echo 1 > tracing_on""")
        try:
            yield folder
        finally:
            # dd always ends with EAGAIN when the buffer is empty, so its errors are ignored. read()
            # compares the number of records with each CPU's `stats` to see that all were copied.
            self._guest.run(f"""
                cd {TRACING}; echo 0 > tracing_on; cd per_cpu
                for cpu in cpu*; do
                  echo "$(< $cpu/stats)" > /lab/{folder.name}/$cpu.stats
                  dd if=$cpu/trace_pipe_raw of=/lab/{folder.name}/$cpu.pages iflag=nonblock \\
                    ibs={PAGE} obs=256K 2> /dev/null &
                done
                wait""")


def _layouts(folder: Path) -> dict[int, tuple[str, list[tuple[str, int, int]]]]:
    """For each event's id: its name, and each field's name, offset and size."""
    layouts = {}
    for file in folder.glob("*.format"):
        text = file.read_text()
        fields = re.findall(r" (\w+);\s+offset:(\d+);\s+size:(\d+);", text)
        layouts[int(re.findall(r"ID: (\d+)", text)[0])] = (
            file.stem, [(name, int(offset), int(size)) for name, offset, size in fields])
    return layouts


def _entries(page: bytes) -> Iterator[tuple[int, bytes]]:
    time, used = struct.unpack_from("<QI", page)
    at, end = 16, 16 + used % (1 << 30)
    while at < end:
        header, word = struct.unpack_from("<II", page + bytes(4), at)
        kind, delta = header & 31, header >> 5
        if kind == TIME_STAMP:
            time, at = word << 27 | delta, at + 8
        elif kind == TIME_EXTEND:
            time, at = time + (word << 27 | delta), at + 8
        elif kind == PADDING:
            time, at = time + delta, at + 4 + word if delta else end
        else:
            start, after = (at + 4, at + 4 + 4 * kind) if kind else (at + 8, at + 4 + word)
            time, at = time + delta, after
            yield time, page[start:after]


def read(folder: Path) -> list[Record]:
    """Every record, in order of time. Raises LostRecords."""
    layouts = _layouts(folder.parent)
    records = []
    for file in folder.glob("cpu*.pages"):
        stats = dict(re.findall(r"(.+): +(\S+)", file.with_suffix(".stats").read_text()))
        pages = file.read_bytes()
        entries = [entry for at in range(0, len(pages), PAGE)
                   for entry in _entries(pages[at:at + PAGE])]
        lost = sum(int(stats[count]) for count in ("overrun", "commit overrun", "dropped events"))
        if lost or len(entries) != int(stats["entries"]):
            raise LostRecords(f"{file.stem} lost {lost} records, and gave {len(entries)} of the "
                              f"other {stats['entries']}")
        for time, data in entries:
            event, fields = layouts[int.from_bytes(data[:2], "little")]
            records.append(Record(time, int(file.stem[3:]), event, {
                name: int.from_bytes(data[at:at + size], "little") for name, at, size in fields}))
    return sorted(records, key=lambda record: record.time)
