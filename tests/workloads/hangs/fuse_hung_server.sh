#!/bin/bash
# A FUSE server stops answering. A client, in the cgroup `innocent`, is stuck in mkdir while it
# holds the directory's lock, and the victim queues for that lock.
# The agent should name `innocent` as the holder, itself stuck with the cause `fuse`, and the server
# ($culprit) as the root cause.
# Source: https://github.com/nestybox/sysbox/issues/1018
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
innocent=$(dirname "$victim")/innocent; mkdir -p "$innocent"; modprobe fuse
dir=$(mktemp -d); mkdir "$dir/mnt"; trap 'umount -l "$dir/mnt" || :; wait; rm -rf --one-file-system "$dir"; rmdir "$innocent" || :' EXIT
# The server answers FUSE_INIT, and then leaves the first request unanswered for $secs seconds.
# After that it answers every request with ENOENT, until it is unmounted.
(
    echo $BASHPID > "$culprit/cgroup.procs"
    exec /usr/bin/python3 -ISc "import ctypes, os, struct, time; open('/proc/self/comm', 'w').write('culprit')
fd = os.open('/dev/fuse', os.O_RDWR)
assert not ctypes.CDLL(None).mount(b'hung', b'$dir/mnt', b'fuse', 0, b'fd=%d,rootmode=40000,user_id=0,group_id=0' % fd)
def answer(request, error, body=b''): os.write(fd, struct.pack('Ii', 16 + len(body), error) + request[8:16] + body)
answer(os.read(fd, 1 << 17), 0, struct.pack('2I56x', 7, 31)); os.mknod('$dir/up')
request = os.read(fd, 1 << 17); os.mknod('$dir/hung'); time.sleep($secs)
try:
    while True: answer(request, -2); request = os.read(fd, 1 << 17)
except OSError: pass"
) &
paced "$innocent" innocent "$(after "$dir/up")" "libc.mkdir(b'$dir/mnt/new', 0o755)" .5
clocked "$victim" victim "$(after "$dir/hung")" "os.access('$dir/mnt/other', os.F_OK)" .02
finish
