"""Attaches probes that only return, until SIGINT: the least that any tracer can cost."""
import ctypes
import signal
import struct

from bench.measure import bpf

BPF_PROG_LOAD = 5
BPF_RAW_TRACEPOINT_OPEN = 17
BPF_PROG_TYPE_RAW_TRACEPOINT = 17
RETURN_ZERO = ctypes.create_string_buffer(struct.pack("<QQ", 0xb7, 0x95))
LICENCE = ctypes.create_string_buffer(b"Dual MIT/GPL")


def attach(tracepoint: bytes) -> None:
    program = bpf(BPF_PROG_LOAD, struct.pack(
        "<IIQQ24x16s", BPF_PROG_TYPE_RAW_TRACEPOINT, 2, ctypes.addressof(RETURN_ZERO),
        ctypes.addressof(LICENCE), tracepoint[-15:]))
    name = ctypes.create_string_buffer(tracepoint)
    bpf(BPF_RAW_TRACEPOINT_OPEN, struct.pack("<QI4x", ctypes.addressof(name), program))


signal.signal(signal.SIGINT, signal.SIG_DFL)
for each in (b"contention_begin", b"contention_end", b"sched_waking"):
    attach(each)
print("attached", flush=True)
signal.pause()
