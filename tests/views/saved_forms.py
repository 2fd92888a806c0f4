"""The forms that lockblame's events take after journald, log shippers, stores and other tools."""
import bz2
import gzip
import json
import lzma
import subprocess
from typing import Any, Callable, Iterable

Lines = list[str]
TIME = "2026-01-09T10:15:00.123456789Z"


def joined(lines: Iterable[str], end: str = "\n") -> bytes:
    return "".join(line + end for line in lines).encode()


def records(lines: Lines, wrap: Callable[[Any], Any]) -> bytes:
    return joined(json.dumps(wrap(line)) for line in lines)


def piped(command: list[str], lines: Lines) -> bytes:
    return subprocess.run(command, input=joined(lines), capture_output=True, check=True).stdout


def pieces(line: str) -> Lines:
    """Splits a line as a container runtime splits a long one, but at awkward places.

    The first piece is one byte, and another starts at a nested object, so it looks like a new
    event.
    """
    cuts = [0, 1, line.index('{"name"'), *range(300, len(line), 300), len(line)]
    return [line[start:end] for start, end in zip(cuts, cuts[1:])]


def cri(lines: Lines) -> Lines:
    written = []
    for line in lines:
        *parts, last = pieces(line)
        written += [f"{TIME} stdout P {part}" for part in parts] + [f"{TIME} stdout F {last}"]
    return written


def docker(lines: Lines) -> Lines:
    return [json.dumps({"log": part, "stream": "stdout", "time": TIME})
            for line in lines for part in pieces(line + "\n")]


def hit(line: str) -> dict[str, Any]:
    return {"_index": "lockblame-2026.01.09", "_id": "a1", "_score": None,
            "_source": json.loads(line) | {"ecs": {"version": "8.0.0"}}, "sort": [1767953700123]}


def search_reply(lines: Lines) -> dict[str, Any]:
    return {"took": 4, "timed_out": False, "_shards": {"total": 1, "failed": 0},
            "hits": {"total": {"value": len(lines)}, "hits": [hit(line) for line in lines[::-1]]}}


def loki_reply(lines: Lines) -> dict[str, Any]:
    stream = {"stream": {"job": "lockblame"}, "values": [["17679537", line] for line in lines]}
    return {"status": "success", "data": {"resultType": "streams", "result": [stream], "stats": {}}}


def batches(lines: Lines) -> Lines:
    return [lines[0], *(f"[{','.join(lines[at:at + 10])}]" for at in range(1, len(lines), 10))]


FORMS: dict[str, Callable[[Lines], bytes]] = {
    "byte-order mark": lambda lines: b"\xef\xbb\xbf" + joined(lines),
    "crlf": lambda lines: joined(lines, "\r\n"),
    "cr": lambda lines: joined(lines, "\r"),
    "blank lines": lambda lines: b"\n" + joined(lines, "\n \n"),
    "no last newline": lambda lines: joined(lines).rstrip(),
    "newer fields": lambda lines: records(lines, lambda line: json.loads(line) | {"new": [{}]}),
    "newest first": lambda lines: joined(reversed(lines)),
    "sorted by text": lambda lines: joined(sorted(lines, key=lambda line: line[::-1])),
    "gzip": lambda lines: gzip.compress(joined(lines)),
    "two gzips in one": lambda lines: (gzip.compress(joined(lines[:9]))
                                       + gzip.compress(joined(lines[9:]))),
    "zstd": lambda lines: piped(["zstd"], lines),
    "xz": lambda lines: lzma.compress(joined(lines), preset=1),
    "bzip2": lambda lines: bz2.compress(joined(lines)),
    "journalctl": lambda lines: records(
        lines, lambda line: {"MESSAGE": "web {", "LOCKBLAME_JSON": line}),
    "journalctl, message=json": lambda lines: records(lines, lambda line: {"MESSAGE": line}),
    "journalctl, as bytes": lambda lines: records(
        lines, lambda line: {"MESSAGE": list(line.encode())}),
    "kubectl logs --prefix": lambda lines: joined(f"[pod/lb-x7/agent] {line}" for line in lines),
    "cri": lambda lines: joined(cri(lines)),
    "cri, rotated": lambda lines: gzip.compress(joined(cri(lines))),
    "docker": lambda lines: joined(docker(lines)),
    "logcli": lambda lines: joined(f'{TIME} {{job="lb", node="a"}} {line}' for line in lines[::-1]),
    "logcli, jsonl": lambda lines: records(
        lines[::-1], lambda line: {"labels": {"job": "lb"}, "line": line, "timestamp": TIME}),
    "loki's reply": lambda lines: json.dumps(loki_reply(lines)).encode(),
    "search reply": lambda lines: json.dumps(search_reply(lines)).encode(),
    "search reply, pretty": lambda lines: json.dumps(search_reply(lines), indent=2).encode(),
    "elasticdump": lambda lines: records(lines, hit),
    "fluent bit": lambda lines: joined(f"lockblame: [1767953700.123, {line}]" for line in lines),
    "fluent bit, of a pod's log": lambda lines: joined(
        f'kube.lb: [1767953700.1, {json.dumps({"stream": "stdout", "logtag": "F", "log": line})}]'
        for line in lines),
    "jq": lambda lines: piped(["jq", "."], lines),
    "jq --sort-keys --slurp": lambda lines: piped(["jq", "-Ss", "."], lines),
    "jq, as strings": lambda lines: records(lines, str),
    "one array": lambda lines: f"[{','.join(lines)}]".encode(),
    "an array, an event a line": lambda lines: ("[\n" + ",\n".join(lines) + "\n]\n").encode(),
    "arrays among lines": lambda lines: joined(batches(lines)),
}
