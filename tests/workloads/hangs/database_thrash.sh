#!/bin/bash
# The victim reads its database file with pread(), as SQLite does, and the file does not fit under
# memory.max. That limit is set on $culprit, for which the caller passes either the victim's own
# cgroup or its parent, such as a pod.
# The agent should report the cause `memory-limit`, and name the cgroup that has the limit.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime; dd if=/dev/zero of="$dir/database" bs=1M count=48 oflag=direct status=none; sync -f "$dir"
echo 24M > "$culprit/memory.max"
clocked "$victim" victim "import random; fd = os.open('$dir/database', os.O_RDONLY)
while os.read(fd, 1 << 20): pass" 'os.pread(fd, 4096, random.randrange(12288) * 4096)' 0
finish
