// The directory, file and pipe whose locks are fought over.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PAGE sysconf(_SC_PAGESIZE)
#define MUST(call) must((long)(call), #call)

static long must(long result, const char* what) {
  if (result >= 0) return result;
  perror(what);
  exit(2);
}

static struct {
  char dir[PATH_MAX / 2];
  char file[PATH_MAX];
  int pipe[2];
} scratch;

static void make_scratch(const char* parent) {
  snprintf(scratch.dir, sizeof scratch.dir, "%s/lockload.XXXXXX", parent);
  must(mkdtemp(scratch.dir) ? 0 : -1, parent);
  snprintf(scratch.file, sizeof scratch.file, "%s/file", scratch.dir);
  // A failure is ignored: cgroupfs allows no new files, and the workloads run there need none.
  close(creat(scratch.file, 0600));
  MUST(pipe(scratch.pipe));
}

static long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}
