"""Just enough of 9P2000.L to serve one empty folder. It is slow to look up any name."""
import errno
import socket
import struct
import time
from typing import Callable

ERROR, GETATTR, VERSION, ATTACH, WALK, CLUNK = 7, 24, 100, 104, 110, 120
FOLDER = struct.pack("<BIQ", 0x80, 0, 1)


def serve(port: int, seconds: float, when_listening: Callable[[], None]) -> None:
    listener = socket.create_server(("127.0.0.1", port))
    when_listening()
    client = listener.accept()[0]
    requests = client.makefile("rb")
    while size := requests.read(4):
        request = requests.read(int.from_bytes(size, "little") - 4)
        kind, tag, body = request[0], request[1:3], request[3:]
        replies = {VERSION: body, ATTACH: FOLDER, CLUNK: b"", WALK: bytes(2),
                   GETATTR: struct.pack("<Q13s3IQ112x", 0x7ff, FOLDER, 0o40755, 0, 0, 2)}
        if kind == WALK and body[8:10] != bytes(2):  # a walk that looks up at least one name
            time.sleep(seconds)
            del replies[WALK]
        kind, reply = ((kind + 1, replies[kind]) if kind in replies else
                       (ERROR, struct.pack("<I", errno.ENOENT)))
        client.sendall(struct.pack("<IB", 7 + len(reply), kind) + tag + reply)
