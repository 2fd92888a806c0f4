"""Helpers for the small programs that lab/stage.py runs in a guest.

The programs keep in step through files in their shared working folder: `announce` creates a file,
and `wait_for` waits until it exists.
"""
import contextlib
import ctypes
import os
import threading
import time
from typing import Any, Callable, Iterator

libc = ctypes.CDLL(None, use_errno=True)


def announce(step: str) -> None:
    os.mknod(f"{step}.done")


def wait_for(step: str) -> None:
    while not os.path.exists(f"{step}.done"):
        time.sleep(0.02)


@contextlib.contextmanager
def clock() -> Iterator[None]:
    """Prints how many nanoseconds the block took."""
    start = time.monotonic_ns()
    yield
    os.write(1, b"%d\n" % (time.monotonic_ns() - start))


def in_thread(name: str, work: Callable[[], Any]) -> threading.Thread:
    def named() -> None:
        with open("/proc/thread-self/comm", "w") as comm:
            comm.write(name)
        work()
    thread = threading.Thread(target=named, daemon=True)
    thread.start()
    return thread


def fill(write: Callable[[bytes], Any]) -> None:
    """Calls `write`, which must be non-blocking, until its pipe or socket is full."""
    with contextlib.suppress(BlockingIOError):
        while True:
            write(bytes(4096))


class Mutex:
    """A pthread_mutex_t of glibc."""

    # For each kind of mutex: the NAME of the pthread_mutexattr_setNAME() to call, and its value.
    KINDS = {"plain": ("type", 0), "recursive": ("type", 1), "checking": ("type", 2),
             "robust": ("robust", 1), "inheriting": ("protocol", 1), "shared": ("pshared", 1)}

    def __init__(self, kind: str = "plain"):
        self.words, attributes = (ctypes.c_int * 16)(), ctypes.c_long()
        attribute, value = self.KINDS[kind]
        getattr(libc, f"pthread_mutexattr_set{attribute}")(ctypes.byref(attributes), value)
        assert libc.pthread_mutex_init(self.words, ctypes.byref(attributes)) == 0

    def lock(self) -> None:
        libc.pthread_mutex_lock(self.words)

    def unlock(self) -> None:
        libc.pthread_mutex_unlock(self.words)
