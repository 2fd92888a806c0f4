"""nfs_server.py PORT: just enough of MOUNT and NFS version 3 to serve one empty folder."""
import socket
import struct
import sys
import threading

MOUNT, NFS = 100005, 100003
NOT_SUPPORTED = 10004


def words(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


# Fixed replies, by RPC program and procedure number: MNT, which gives the root's file handle, and
# then GETATTR, ACCESS, FSINFO and PATHCONF for that root.
REPLIES = {(MOUNT, 1): words(0, 8, 1, 1, 1, 1),
           (NFS, 1): words(0, 2, 0o755, 2, 0, 0, 0, 4096, 0, 4096, 0, 0, 0, 1, 0, 1, *[0] * 6),
           (NFS, 4): words(0, 0, 63),
           (NFS, 19): words(0, 0, *[4096] * 7, 1, 0, 1, 0, 27),
           (NFS, 20): words(0, 0, 255, 255, 1, 1, 0, 1)}


def serve(client: socket.socket) -> None:
    calls = client.makefile("rb")
    while mark := calls.read(4):
        call = calls.read(int.from_bytes(mark, "big") & 0xffffff)
        program, _, procedure = struct.unpack(">3I", call[12:24])
        body = REPLIES.get((program, procedure), words(NOT_SUPPORTED, 0) if procedure else b"")
        reply = call[:4] + words(1, 0, 0, 0, 0) + body
        client.sendall(words(1 << 31 | len(reply)) + reply)


listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("listening", flush=True)
while True:
    threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()
