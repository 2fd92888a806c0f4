// A crowd of processes that get stuck at one moment, each in a cgroup of its own. Use it in a
// guest.
//
// crowd CGROUP_PREFIX COUNT FILE
//   Makes the cgroups CGROUP_PREFIX0, CGROUP_PREFIX1 and so on, with one process in each. Then they
//   all open FILE for writing, which blocks for as long as its file system is frozen.
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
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

// A barrier lets the whole crowd go at once. A pipe could too, but the crowd would then queue for
// the pipe's mutex, and on a slow machine that wait is long enough to be an incident of its own.
static pthread_barrier_t* make_gate(long processes) {
  pthread_barrier_t* gate =
      mmap(NULL, sizeof *gate, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (gate == MAP_FAILED) err(1, "mmap");
  pthread_barrierattr_t shared;
  pthread_barrierattr_init(&shared);
  pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  if (pthread_barrier_init(gate, &shared, processes) != 0) errx(2, "COUNT is out of range");
  return gate;
}

int main(int argc, char** argv) {
  if (argc != 4) errx(2, "usage: crowd CGROUP_PREFIX COUNT FILE");
  const long count = strtol(argv[2], NULL, 10);
  pthread_barrier_t* gate = make_gate(count + 1);
  for (long number = 0; number < count; number++) {
    const pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (child == 0) {
      pthread_barrier_wait(gate);
      _exit(open(argv[3], O_WRONLY | O_CREAT, 0644) < 0);
    }
    move_to_new_cgroup(child, argv[1], number);
  }
  pthread_barrier_wait(gate);
  int failures = 0;
  for (int status = 0; wait(&status) > 0;) failures += status != 0;
  return failures > 0;
}
