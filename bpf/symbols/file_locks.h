// Reads which flock, POSIX or OFD lock or lease a task wants, and which locks are in its way.
// /proc/locks has the same facts, but while it is being read, every call for a file lock on the
// host has to wait.
#pragma once

#include "bpf/symbols/stack_words.h"

namespace lockblame::bpf {

struct FileLock : lb_file_lock {
  std::uint32_t pid = 0;  // the host's id of the process that asked for the lock
  Address blocker = 0;    // the lock or the earlier request that a waiting request is queued under
  bool is_for_a_remote_client = false;  // this host's NFS server took the lock for a client

  // True for flock and OFD locks and for leases. They belong to an open file, so every process that
  // shares that open file holds them. A POSIX lock belongs to the process that took it instead.
  [[nodiscard]] bool is_owned_by_its_file() const;
  // The name of the kernel function that grants or refuses this type of lock.
  [[nodiscard]] const char* function() const;
};

// Gives the lock that a sleeping task has asked for and is waiting to be granted, such as a write
// lock on bytes 0 to 99 of a file. It is empty if the task's stack shows no such request.
std::optional<FileLock> awaited_file_lock(const Places& places, const StackWords& stack);

// locks_in_the_way() gives the granted locks that conflict with a request. If the file has more
// than kMostLocksOfAFile locks, or its list of locks changes while it is being read, the result has
// at most the one lock that the request is queued under.
inline constexpr std::size_t kMostLocksOfAFile = 512;
std::vector<FileLock> locks_in_the_way(const Places& places, const FileLock& request);

}  // namespace lockblame::bpf
