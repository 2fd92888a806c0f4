"""Attaches probes that do nothing, until SIGINT. This shows the least that any tracer can cost.

With --clock the two lock probes also read the clock, which any tracer that times every wait must.
"""
import ctypes
import signal
import struct
import sys

from bench.measure import bpf

BPF_PROG_LOAD = 5
BPF_RAW_TRACEPOINT_OPEN = 17
BPF_PROG_TYPE_RAW_TRACEPOINT = 17
CALL_KTIME_GET_NS = struct.pack("<II", 0x85, 5)
RETURN_ZERO = struct.pack("<QQ", 0xb7, 0x95)
LICENCE = ctypes.create_string_buffer(b"Dual MIT/GPL")


def attach(tracepoint: bytes, instructions: bytes) -> None:
    code = ctypes.create_string_buffer(instructions)
    program = bpf(BPF_PROG_LOAD, struct.pack(
        "<IIQQ24x16s", BPF_PROG_TYPE_RAW_TRACEPOINT, len(instructions) // 8,
        ctypes.addressof(code), ctypes.addressof(LICENCE), tracepoint[-15:]))
    name = ctypes.create_string_buffer(tracepoint)
    bpf(BPF_RAW_TRACEPOINT_OPEN, struct.pack("<QI4x", ctypes.addressof(name), program))


signal.signal(signal.SIGINT, signal.SIG_DFL)
for each in (b"contention_begin", b"contention_end"):
    attach(each, (CALL_KTIME_GET_NS if "--clock" in sys.argv else b"") + RETURN_ZERO)
attach(b"sched_waking", RETURN_ZERO)
print("attached", flush=True)
signal.pause()
