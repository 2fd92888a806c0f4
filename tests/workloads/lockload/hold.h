// Holds a kernel lock for a chosen time. The holder makes a system call whose buffer is a missing
// page under userfaultfd, so the call stops at a page fault with the lock held. Another thread
// supplies the page when the time is up.
#pragma once

#include <linux/userfaultfd.h>
#include <net/if.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "scratch.h"

enum { kMostWaiters = 20000 };

// Memory that the holder's and the waiters' processes share. Waiter i makes its system call when
// go[i] is posted. The first waiter goes alone, and the others follow once it has blocked.
struct stage {
  sem_t ready;
  sem_t go[kMostWaiters];
  _Atomic int tids[kMostWaiters];
};

static struct stage* stage;
static const char* held_kind;
static int hold_ms, waiter_count, faults;
static char* late_page;
static int own_pipes[kMostWaiters][2];
static int own_pipe_count;

// Moves this process into `cgroup`, and then renames it. In that order, no wait that happens in the
// old cgroup is reported under the new name.
static void join(const char* cgroup, const char* name) {
  if (strcmp(cgroup, "-") != 0) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cgroup.procs", cgroup);
    MUST(write((int)MUST(open(path, O_WRONLY)), "0", 1));
  }
  prctl(PR_SET_NAME, name);
}

// Whether the thread is in uninterruptible sleep. It is also true if the thread's state cannot be
// read, for example because it has exited, so that await_block() does not wait for ever.
static bool is_blocked(int tid) {
  char text[128];
  snprintf(text, sizeof text, "/proc/%d/task/%d/stat", tid, tid);
  int stat = open(text, O_RDONLY);
  if (stat < 0) return true;
  memset(text, 0, sizeof text);
  bool blocked = read(stat, text, sizeof text - 1) <= 0 || strstr(text, ") D ");
  close(stat);
  return blocked;
}

static void await_block(int waiter) {
  while (!stage->tids[waiter] || !is_blocked(stage->tids[waiter])) usleep(200);
}

static void* serve_fault_late(void* unused) {
  struct uffd_msg fault;
  for (int i = 0; i == 0 || i < own_pipe_count; i++) MUST(read(faults, &fault, sizeof fault));
  for (int i = 0; i < waiter_count; i++) {
    sem_post(&stage->go[i]);
    if (i == 0) await_block(0);
  }
  for (int i = 1; i < waiter_count; i++) await_block(i);
  usleep(hold_ms * 1000L);
  struct uffdio_zeropage zero = {.range = {(long)late_page, PAGE}};
  MUST(ioctl(faults, UFFDIO_ZEROPAGE, &zero));
  return unused;
}

static void* hold_own_pipe(void* index) {
  MUST(write(own_pipes[(long)index][1], late_page, 64));
  return NULL;
}

// Runs `role` in `count` threads, and passes each its index. Index 0 runs on the calling thread.
static void run_threads(int count, void* (*role)(void*)) {
  static pthread_t threads[kMostWaiters];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256L * 1024);
  for (long i = 1; i < count; i++) MUST(-pthread_create(&threads[i], &small, role, (void*)i));
  role(0);
  for (long i = 1; i < count; i++) pthread_join(threads[i], NULL);
}

static void run_holder(void) {
  struct uffdio_api api = {.api = UFFD_API};
  faults = (int)MUST(syscall(SYS_userfaultfd, 0));
  MUST(ioctl(faults, UFFDIO_API, &api));
  char* pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pages[0] = 1;
  late_page = pages + PAGE;
  struct uffdio_register range = {.range = {(long)late_page, PAGE},
                                  .mode = UFFDIO_REGISTER_MODE_MISSING};
  MUST(ioctl(faults, UFFDIO_REGISTER, &range));
  pthread_t server;
  pthread_create(&server, NULL, serve_fault_late, NULL);
  if (own_pipe_count > 0) {
    run_threads(own_pipe_count, hold_own_pipe);
  } else if (!strcmp(held_kind, "pipe")) {
    MUST(write(scratch.pipe[1], late_page, 64));
  } else if (!strcmp(held_kind, "file")) {
    MUST(write(open(scratch.file, O_WRONLY), late_page, 64));
  } else if (!strcmp(held_kind, "network")) {
    struct ifconf interfaces = {(int)PAGE, {late_page}};
    MUST(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFCONF, &interfaces));
  } else {
    // The buffer starts 64 bytes before the missing page, which is room for only "." and "..". So
    // the fault comes at the first real entry, when the file system may hold its own locks as well
    // as the directory's rwsem.
    MUST(syscall(SYS_getdents64, open(scratch.dir, O_RDONLY), late_page - 64, PAGE));
  }
  pthread_join(server, NULL);
}

static void take_turn(long index) {
  sem_post(&stage->ready);
  sem_wait(&stage->go[index]);
  stage->tids[index] = gettid();
}

static void* wait_once(void* index) {
  char child[PATH_MAX];
  snprintf(child, sizeof child, "%s/sub%ld", scratch.dir, (long)index);
  bool in_dir = !strcmp(held_kind, "dir");
  int target = !strcmp(held_kind, "file") ? open(scratch.file, O_WRONLY) : scratch.pipe[1];
  if (own_pipe_count > 0) target = own_pipes[(long)index][1];
  take_turn((long)index);
  long start = now_ns();
  MUST(in_dir ? mkdir(child, 0700) : write(target, "y", 1));
  printf("%ld\n", now_ns() - start);
  if (in_dir) rmdir(child);
  return NULL;
}

static void run_waiters(void) {
  run_threads(waiter_count, wait_once);
}

// splice() keeps the pipe locked while it writes to the file.
static void run_middle(void) {
  int file = open(scratch.file, O_WRONLY);
  MUST(write(scratch.pipe[1], "x", 1));
  take_turn(0);
  MUST(splice(scratch.pipe[0], NULL, file, NULL, 1, 0));
}

static void run_end_of_chain(void) {
  held_kind = "pipe";
  wait_once((void*)1);
}

static void spawn(const char* cgroup, const char* name, void (*role)(void), int turns) {
  if (MUST(fork()) == 0) {
    join(cgroup, name);
    role();
    exit(0);
  }
  for (siginfo_t ended = {}; turns > 0 && !ended.si_pid; usleep(1000)) {
    while (turns > 0 && sem_trywait(&stage->ready) == 0) turns--;
    if (turns > 0) waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
  }
}

static void set_stage(const char* kind, int ms, int waiters) {
  must(waiters <= kMostWaiters ? 0 : -1, "too many waiters");
  held_kind = kind;
  hold_ms = ms;
  waiter_count = waiters;
  stage = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(&stage->ready, true, 0);
  for (int i = 0; i < waiters; i++) sem_init(&stage->go[i], true, 0);
}

static int play(const char* holder_cgroup) {
  siginfo_t ended = {};
  waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
  if (!ended.si_pid) spawn(holder_cgroup, "holder", run_holder, 0);
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) failed |= status;
  return failed != 0;
}

static int hold(const char* kind, int ms, const char* holder, const char* waiter, int waiters) {
  set_stage(kind, ms, waiters);
  for (; !strcmp(kind, "pipes") && own_pipe_count < waiters; own_pipe_count++) {
    MUST(pipe(own_pipes[own_pipe_count]));
  }
  if (waiters > 0) spawn(waiter, "waiter", run_waiters, waiters);
  return play(holder);
}

static int chain(int ms, const char* root, const char* middle, const char* waiter) {
  set_stage("file", ms, 2);
  spawn(middle, "middle", run_middle, 1);
  spawn(waiter, "waiter", run_end_of_chain, 1);
  return play(root);
}
