// A crowd of processes that get stuck at one moment, each in a cgroup of its own. Use it in a
// guest.
//
// crowd CGROUP_PREFIX COUNT FILE
//   Makes the cgroups CGROUP_PREFIX0, CGROUP_PREFIX1 and so on, with one process in each. Then they
//   all open FILE for writing, which blocks for as long as its file system is frozen.
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void move_to_new_cgroup(pid_t process, const char* prefix, long number) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s%ld", prefix, number);
  if (mkdir(path, 0755) != 0) err(1, "%s", path);
  snprintf(path, sizeof path, "%s%ld/cgroup.procs", prefix, number);
  const int members = open(path, O_WRONLY);
  if (members < 0 || dprintf(members, "%d", process) < 0) err(1, "%s", path);
  close(members);
}

int main(int argc, char** argv) {
  if (argc != 4) errx(2, "usage: crowd CGROUP_PREFIX COUNT FILE");
  int gate[2];
  if (pipe(gate) != 0) err(1, "pipe");
  for (long number = 0; number < strtol(argv[2], NULL, 10); number++) {
    const pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (child == 0) {
      // The read returns when the parent closes its end, which lets the whole crowd go at once.
      char nothing = 0;
      close(gate[1]);
      _exit(read(gate[0], &nothing, 1) != 0 || open(argv[3], O_WRONLY | O_CREAT, 0644) < 0);
    }
    move_to_new_cgroup(child, argv[1], number);
  }
  close(gate[1]);
  int failures = 0;
  for (int status = 0; wait(&status) > 0;) failures += status != 0;
  return failures > 0;
}
