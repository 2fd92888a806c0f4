#!/bin/bash
# Runs in the guest: reads job numbers from the second serial port and runs /lab/jobs/NUMBER.sh.
export PATH=/run/lab/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LC_ALL=C.UTF-8
mkdir -p /run/lab
cp -r /lab/bin /lab/hangs /lab/incidents /lab/wrong-blame /run/lab
cd /tmp || exit
if [[ $HOSTTYPE == aarch64 ]]; then exec 3<> /dev/hvc0; else exec 3<> /dev/ttyS1; fi
stty raw -echo <&3
set -m # without job control, background jobs would ignore SIGINT

run_job() {
  bash -eu -o pipefail "$1.sh" < /dev/null > "$1.out" 2> "$1.err" 3<&-
  echo $? > "$1.status"
}

# Sometimes QEMU starts a CPU whose timer never fires. A sleep on that CPU then hangs, so the guest
# never reports that it is ready, and guest.py boots it again before any test has run.
for ((cpu = 0; cpu < $(nproc); cpu++)); do taskset -c $cpu sleep 0.01; done
echo ready > /lab/ready
while read -r number <&3; do
  run_job "/lab/jobs/$number" &
done
