// The structs for the agent's search for open files, and for threads that keep trying to take a
// file lock.
#pragma once

#include "bpf/probes/kernel/config.h"

enum {
  LB_DESCRIPTORS_AT_ONCE = 1024,
  LB_MOST_FILES_FOUND = 64,
  LB_KEY_FILTER_WORDS = 64,
  LB_LOCK_TRIERS = 512,
};

// An open file can be searched for by any of these keys. The first two are kernel addresses.
enum lb_file_key { LB_BY_FILE, LB_BY_PRIVATE_DATA, LB_BY_KIND, LB_FILE_KEYS };

// The value of an open file's keys[LB_BY_KIND] if the file is /dev/fuse.
#define LB_ANY_DEV_FUSE 1ULL

// The value of an open file's keys[LB_BY_KIND] if the file is a TCP socket. Both ports are in the
// host's byte order.
static inline __u64 lb_tcp_key(__u16 own_port, __u16 other_port) {
  return 1ULL << 32 | (__u64)own_port << 16 | other_port;
}

// The bit that stands for a key in lb_file_search.wanted. Different keys can share a bit.
static inline __u32 lb_bit_of_key(__u64 key) {
  return (key * 0x9e3779b97f4a7c15ULL >> 40) % (64ULL * LB_KEY_FILTER_WORDS);
}

struct lb_open_file {
  __u64 keys[LB_FILE_KEYS];
  __u64 task;
  __u32 tid;
  __u32 descriptor;
  __u8 is_readable;
};

// The value of lb_file_search.next_descriptor once a search has seen all of a task's descriptors.
#define LB_NO_MORE_DESCRIPTORS 0xffffffffU

// The agent's request and the results for one run of lb_search_files. A task with many descriptors
// takes several runs.
struct lb_file_search {
  __u64 wanted[LB_KEY_FILTER_WORDS];
  __u32 wants_outputs;  // if set, the search also finds every pipe or socket that may be full
  __u32 next_descriptor;
  __u32 count;
  struct lb_open_file found[LB_MOST_FILES_FOUND];
};

// A request for a file lock, in the kernel's own terms.
struct lb_file_lock {
  __u64 file;
  __u64 owner;
  __u64 start;
  __u64 end;
  __u32 flags;
  __u32 type;
};

// One thread's failed tries to lock one file, between which it did no other work on files.
struct lb_lock_tries {
  struct lb_file_lock request;  // of the latest try
  __u64 task;
  __u64 first_at;
  __u64 last_at;
  __u64 last_gap;    // between the latest two tries
  __u64 granted_at;  // 0 until the thread gets the lock
  __u64 file_bytes;  // how many bytes the thread had read and written by its latest try
  __u32 tid;
  __u32 count;
};

// Two tries that are further apart than this belong to different waits.
#define LB_LONGEST_GAP_BETWEEN_TRIES_NS 3000000000ULL

struct lb_lock_triers {
  __u64 recent_try_at;  // roughly when a thread last retried; the agent skips `entries` if long ago
  struct lb_lock_tries entries[LB_LOCK_TRIERS] LB_CACHE_LINE;
};
