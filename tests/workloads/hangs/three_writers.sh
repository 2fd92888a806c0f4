#!/bin/bash
# Three writers run in three child cgroups of the culprit, and together keep the disk busy.
# The agent should name the culprit as the suspect, though no single child makes most of the writes.
# shellcheck source=tests/workloads/hangs/disk.bash
source "$(dirname "$0")/disk.bash"
mount_disk noatime
for n in 1 2 3; do
  mkdir "$culprit/writer$n"
  loop "$culprit/writer$n" culprit "fd = os.open('$dir/dump$n', os.O_WRONLY | os.O_CREAT | os.O_DIRECT)
data = mmap.mmap(-1, 1 << 18)" 'os.pwrite(fd, data, 0)'
done
syncing_service "$victim" "$dir"
finish
