"""A FUSE server with one file. It is slow to look up the name `slow`, and to grant any lock."""
import ctypes
import errno
import os
import struct
import time
from typing import Callable

LOOKUP, FORGET, GETATTR, OPEN, INIT, SETLK, SETLKW, INTERRUPT = 1, 2, 3, 14, 26, 32, 33, 36
KEEPS_LOCKS, PARALLEL_LOOKUPS = 1 << 1, 1 << 18
ROOT, FILE = 1, 2


def attributes(node: int) -> bytes:
    return struct.pack("Q52x2I20x", node, 0o40755 if node == ROOT else 0o100644, 1)


def reply_to(request: bytes, seconds: float) -> bytes | int:
    """The body of the reply, or an error's number."""
    operation, node = struct.unpack_from("4xI8xQ", request)
    name = request[40:].rstrip(b"\0")
    if operation == SETLKW or (operation, name) == (LOOKUP, b"slow"):
        time.sleep(seconds)
    if operation == LOOKUP:
        return struct.pack("Q32x", FILE) + attributes(FILE) if name == b"file" else errno.ENOENT
    replies = {INIT: struct.pack("4I48x", 7, 31, 0, KEEPS_LOCKS | PARALLEL_LOOKUPS),
               GETATTR: bytes(16) + attributes(node), OPEN: bytes(16), SETLK: b"", SETLKW: b""}
    return replies.get(operation, errno.ENOSYS)


def serve(folder: str, seconds: float, when_mounted: Callable[[], None]) -> None:
    device = os.open("/dev/fuse", os.O_RDWR)
    options = b"fd=%d,rootmode=40000,user_id=0,group_id=0" % device
    os.makedirs(folder, exist_ok=True)
    assert ctypes.CDLL(None).mount(b"slow", folder.encode(), b"fuse", 0, options) == 0
    when_mounted()
    while request := os.read(device, 1 << 17):
        if struct.unpack_from("4xI", request)[0] in (FORGET, INTERRUPT):
            continue
        reply = reply_to(request, seconds)
        error, body = (reply, b"") if isinstance(reply, int) else (0, reply)
        os.write(device, struct.pack("Ii", 16 + len(body), -error) + request[8:16] + body)
