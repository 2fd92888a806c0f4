# shellcheck shell=bash
# Shared by the incidents, each of which is run as SCRIPT CULPRIT_CGROUP VICTIM_CGROUP SECONDS.
# Run them in a guest only.
set -eu
# shellcheck disable=SC2034
culprit=${1:?} victim=${2:?} secs=${3:?}
jobs=()

# loop CGROUP NAME SETUP STEP: repeats a Python step in the background until the time is up.
loop() {
  (
    echo $BASHPID > "$1/cgroup.procs"
    exec /usr/bin/python3 -ISc "import mmap, os, time; open('/proc/self/comm', 'w').write('$2'); $3
end = time.monotonic() + $secs
while time.monotonic() < end: $4"
  ) &
  jobs+=($!)
}

# paced CGROUP NAME SETUP STEP PAUSE: the same, with a pause after each step and with `libc` at hand.
paced() {
  loop "$1" "$2" "import ctypes; libc = ctypes.CDLL(None); ${3:-pass}" "$4; time.sleep($5)"
}

# clocked CGROUP NAME SETUP STEP PAUSE: as paced. At the end it prints the ns that its steps took,
# less their time on a CPU and waiting for one.
clocked() {
  paced "$1" "$2" "${3:-pass}
import atexit; stats = os.open('/proc/self/schedstat', os.O_RDONLY); blocked = 0
def off_cpu(): return time.monotonic_ns() - time.thread_time_ns() - int(os.pread(stats, 99, 0).split()[1])
atexit.register(lambda: print(blocked))" "before = off_cpu(); $4; blocked += off_cpu() - before" "$5"
}

# computing CGROUP NAME SETUP SECONDS PAUSE: works for that much CPU time between pauses. At the end
# it prints the ns in which it had work to do and no CPU, and skips Python's slow way out, which
# that figure could not include.
computing() {
  paced "$1" "$2" "$3
import atexit; lost = 0; atexit.register(lambda: (print(lost, flush=True), os._exit(0)))
def off_cpu(): return time.monotonic_ns() - time.thread_time_ns()
def work(until):
    while time.thread_time() < until: pass
def step():
    global lost
    before = off_cpu(); work(time.thread_time() + $4); time.sleep($5); lost += off_cpu() - before - int($5 * 1e9)" \
    'step()' 0
}

# after FILE: Python that waits until the file is there.
after() { echo "[time.sleep(.02) for _ in range(1500) if not os.path.exists('$1')]; assert os.path.exists('$1')"; }

finish() {
  local job failed=0
  for job in "${jobs[@]}"; do wait "$job" || failed=1; done
  return "$failed"
}
