"""blocker_churn.py FOLDER: keeps starting processes that block, and are killed at a random moment.

They block on file locks, pipes and mutexes. This tests that the agent is safe when such an object
is freed while the agent reads it.
"""
import fcntl
import os
import random
import signal
import sys
import time

sys.path.append(os.path.dirname(__file__))
from actor import Mutex  # noqa: E402

# Each process gets one of these as the upper limit of its random lifetime. In a kernel with KASAN
# the agent is twenty times slower, so some waits must last up to 20 s for the agent to see them.
LONGEST_LIVES_S = [2, 2, 20]


def take_file_locks() -> None:
    file = os.open("shared.lock", os.O_RDWR | os.O_CREAT)
    while True:
        mode = random.choice([fcntl.LOCK_SH, fcntl.LOCK_EX]) | random.choice([0, fcntl.LOCK_NB])
        try:
            fcntl.lockf(file, mode, random.randint(1, 8), random.randint(0, 40))
            fcntl.flock(file, mode)
        except OSError:  # the lock is taken, or the kernel has found a deadlock
            fcntl.lockf(file, fcntl.LOCK_UN)
        time.sleep(0.3)


def fill_a_pipe() -> None:
    os.write(os.pipe()[1], bytes(1 << 20))


def lock_a_mutex_twice() -> None:
    mutex = Mutex()
    mutex.lock()
    mutex.lock()


os.chdir(sys.argv[1])
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
while True:
    work = random.choice([take_file_locks, take_file_locks, fill_a_pipe, lock_a_mutex_twice])
    if os.fork() == 0:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(0.01, random.choice(LONGEST_LIVES_S)))
        work()
        os._exit(0)
    time.sleep(0.7)
