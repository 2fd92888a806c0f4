// One process with a crowd of sleeping threads. It prints a line once all have started.
//
// sleepers COUNT [FILE]
//   Each thread waits for work that never comes. With FILE, each first asks for that file's status,
//   which blocks for as long as its file system does not answer.
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STACK_BYTES = 128 * 1024 };

static void* rest(void* file) {
  struct stat status;
  if (file != NULL) stat(file, &status);
  for (;;) pause();
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) errx(2, "usage: sleepers COUNT [FILE]");
  const long count = strtol(argv[1], NULL, 10);
  // All the threads' stacks share one mapping, since by default a process may have only 65,530
  // mappings.
  char* stacks = mmap(NULL, count * STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED) err(1, "mmap");
  madvise(stacks, count * STACK_BYTES, MADV_NOHUGEPAGE);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  for (long i = 0; i < count; i++) {
    pthread_t thread = 0;
    pthread_attr_setstack(&attributes, stacks + i * STACK_BYTES, STACK_BYTES);
    if (pthread_create(&thread, &attributes, rest, argv[2]) != 0) errx(1, "no thread %ld", i);
  }
  puts("started");
  fflush(stdout);
  rest(NULL);
}
