#!/bin/bash
# A FUSE server answers 50 requests slowly, and is then stopped with SIGSTOP for $secs seconds.
# The agent should report the cause `fuse`, and name the server ($culprit) as the holder, with the
# evidence `server`.
# shellcheck source=tests/workloads/incidents/loop.bash
source "$(dirname "$0")/../incidents/loop.bash"
modprobe fuse; dir=$(mktemp -d); mkdir "$dir/mnt"
trap 'umount -l "$dir/mnt" || :; wait; rm -rf --one-file-system "$dir"' EXIT
# The server answers FUSE_INIT, and then answers every request with ENOENT.
(
    echo $BASHPID > "$culprit/cgroup.procs"
    exec /usr/bin/python3 -ISc "import ctypes, itertools, os, signal, struct, time; open('/proc/self/comm', 'w').write('culprit')
fd = os.open('/dev/fuse', os.O_RDWR)
assert not ctypes.CDLL(None).mount(b'slow', b'$dir/mnt', b'fuse', 0, b'fd=%d,rootmode=40000,user_id=0,group_id=0' % fd)
def answer(request, error, body=b''): os.write(fd, struct.pack('Ii', 16 + len(body), error) + request[8:16] + body)
answer(os.read(fd, 1 << 17), 0, struct.pack('2I56x', 7, 31)); os.mknod('$dir/up')
try:
    for count in itertools.count():
        request = os.read(fd, 1 << 17); time.sleep(.02)
        if count == 50: os.mknod('$dir/hung'); os.kill(os.getpid(), signal.SIGSTOP)
        answer(request, -2)
except OSError: pass"
) & server=$!
clocked "$victim" victim "$(after "$dir/up"); names = iter(range(51))" \
    "[os.access('$dir/mnt/%d' % name, os.F_OK) for name in names]" .02
until [[ -e $dir/hung ]]; do sleep .1; done; sleep "$secs"; kill -CONT "$server"
finish
