// Threads that repeat one operation as fast as they can. Most operations are chosen for the kernel
// lock that they take.
#pragma once

#include <arpa/inet.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include "scratch.h"

enum { kMostThreads = 1024 };

struct worker {
  long index;
  long operations;
  void* pages;
  char path[PATH_MAX];  // a name in the shared directory that only this worker uses
};

static _Atomic bool stopping;
static int futex_word, event_fd, timer_fd, file_fd, socket_fd, return_pipe[2];

static void do_nothing(struct worker* self) {
  self->index += syscall(SYS_getppid) < 0;
}

static void do_futex(struct worker* self) {
  syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, self->index + 1, NULL);
}

static void do_eventfd(struct worker* self) {
  MUST(eventfd_write(event_fd, self->index + 1));
}

static void do_pipe(struct worker* self) {
  char byte = (char)self->index;
  MUST(write(scratch.pipe[1], &byte, 1));
  MUST(read(scratch.pipe[0], &byte, 1));
}

// Two threads on one CPU pass a byte back and forth. That causes many context switches, but no lock
// contention.
static void do_pingpong(struct worker* self) {
  char byte = 0;
  if (self->operations == 0) {
    cpu_set_t first = {};
    CPU_SET(0, &first);
    MUST(sched_setaffinity(0, sizeof first, &first));
  }
  if (self->index == 0) MUST(write(scratch.pipe[1], &byte, 1));
  MUST(read(self->index == 0 ? return_pipe[0] : scratch.pipe[0], &byte, 1));
  if (self->index != 0) MUST(write(return_pipe[1], &byte, 1));
}

static void do_mmap(struct worker* self) {
  char* pages = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *pages = (char)self->index;
  munmap(pages, 4 * PAGE);
}

// Faults pages in and frees them again, which takes the lock of the cgroup's LRU page lists.
static void do_pages(struct worker* self) {
  const size_t size = 256 * PAGE;
  if (!self->pages) {
    self->pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  MUST(madvise(self->pages, size, MADV_POPULATE_WRITE));
  MUST(madvise(self->pages, size, MADV_DONTNEED));
}

static void do_dir(struct worker* self) {
  close(creat(self->path, 0600));
  unlink(self->path);
}

static void do_mkdir(struct worker* self) {
  MUST(mkdir(self->path, 0700));
  MUST(rmdir(self->path));
}

static void do_fsync(struct worker* self) {
  int own = creat(self->path, 0600);
  MUST(write(own, "x", 1));
  if (self->index == 0) fsync(own);
  close(own);
  unlink(self->path);
}

static void do_stat(struct worker* self) {
  struct stat about;
  self->index += stat(scratch.file, &about) < 0;
}

static void do_dup(struct worker* self) {
  close(dup2(file_fd, 500 + (int)self->index));
}

static void do_signal(struct worker* self) {
  signal(SIGRTMIN + (int)self->index % 8, SIG_IGN);
}

static void do_socket(struct worker* self) {
  int size = 65536 + (int)self->index;
  MUST(setsockopt(socket_fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof size));
}

static void do_udp(struct worker* self) {
  char byte = (char)self->index;
  MUST(send(socket_fd, &byte, 1, 0));
  recv(socket_fd, &byte, 1, MSG_DONTWAIT);
}

// The timer's interrupt takes the same spinlock as these calls.
static void do_timer(struct worker* self) {
  struct itimerspec often = {{0, 20000}, {0, 20000 + self->index}};
  MUST(self->operations ? timerfd_gettime(timer_fd, &often)
                        : timerfd_settime(timer_fd, 0, &often, NULL));
}

static void do_fork(struct worker* self) {
  int child = (int)MUST(fork());
  if (child == 0) _exit((int)self->index);
  waitpid(child, NULL, 0);
}

static void do_affinity(struct worker* self) {
  cpu_set_t cpus;
  self->index += sched_getaffinity(getpid(), sizeof cpus, &cpus) < 0;
}

// Reads with O_DIRECT, so the scratch directory must be on a disk.
static void do_direct(struct worker* self) {
  static _Thread_local int direct_fd;
  enum { BLOCK = 4096 };
  static _Thread_local char block[BLOCK] __attribute__((aligned(BLOCK)));
  if (self->operations == 0) {
    direct_fd = (int)MUST(open(scratch.file, O_RDWR | O_DIRECT));
    MUST(pwrite(direct_fd, block, BLOCK, (off_t)self->index * BLOCK));
  }
  MUST(pread(direct_fd, block, BLOCK, (off_t)self->index * BLOCK));
}

// Sleeps for 20 ms. When run with a real-time priority, each wake-up preempts whatever else is
// running on that CPU.
static void do_nap(struct worker* self) {
  usleep(20000 + self->index);
}

static const struct {
  const char* name;
  void (*operation)(struct worker*);
} kStorms[] = {{"none", do_nothing},      {"futex", do_futex},       {"eventfd", do_eventfd},
               {"pipe", do_pipe},         {"pingpong", do_pingpong}, {"mmap", do_mmap},
               {"dir", do_dir},           {"mkdir", do_mkdir},       {"fsync", do_fsync},
               {"stat", do_stat},         {"dup", do_dup},           {"signal", do_signal},
               {"socket", do_socket},     {"udp", do_udp},           {"timer", do_timer},
               {"fork", do_fork},         {"pages", do_pages},       {"nap", do_nap},
               {"affinity", do_affinity}, {"direct", do_direct}};

static void (*operation)(struct worker*);

static void* hammer(void* worker) {
  // Work on a copy on this thread's stack, so that counting operations writes to no cache line that
  // other threads use.
  struct worker self = *(struct worker*)worker;
  for (; !stopping; self.operations++) operation(&self);
  *(struct worker*)worker = self;
  return NULL;
}

static void connect_to_itself(int socket) {
  struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof own;
  MUST(bind(socket, (void*)&own, size));
  MUST(getsockname(socket, (void*)&own, &size));
  MUST(connect(socket, (void*)&own, size));
}

static void stop_early(int signal_number) {
  stopping = signal_number != 0;
}

static int storm(const char* kind, double seconds, int count) {
  static pthread_t threads[kMostThreads];
  static struct worker workers[kMostThreads];
  for (size_t i = 0; i < sizeof kStorms / sizeof kStorms[0]; i++) {
    if (!strcmp(kind, kStorms[i].name)) operation = kStorms[i].operation;
  }
  if (!operation || count > kMostThreads)
    return fputs("no such storm, or too many threads\n", stderr), 2;
  event_fd = (int)MUST(eventfd(0, 0));
  timer_fd = (int)MUST(timerfd_create(CLOCK_MONOTONIC, 0));
  file_fd = open(scratch.file, O_RDWR);
  socket_fd = (int)MUST(socket(AF_INET, SOCK_DGRAM, 0));
  if (operation == do_udp) connect_to_itself(socket_fd);
  MUST(pipe(return_pipe));
  signal(SIGTERM, stop_early);

  long start = now_ns();
  for (int i = 0; i < count; i++) {
    workers[i].index = i;
    snprintf(workers[i].path, sizeof workers[i].path, "%s/t%d", scratch.dir, i);
    pthread_create(&threads[i], NULL, hammer, &workers[i]);
  }
  while (!stopping && (double)(now_ns() - start) < seconds * 1e9) usleep(50000);
  stopping = true;
  double elapsed = (double)(now_ns() - start) / 1e9;
  // A thread of the pingpong storm may be waiting for a partner that has stopped. One extra byte in
  // each pipe lets it finish.
  MUST(write(scratch.pipe[1], "x", 1) | write(return_pipe[1], "x", 1));
  long total = 0;
  for (int i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    total += workers[i].operations;
  }
  printf("%.0f\n", (double)total / elapsed);
  return 0;
}
