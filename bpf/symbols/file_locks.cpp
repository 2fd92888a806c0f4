#include "bpf/symbols/file_locks.h"

#include <fcntl.h>

#include "bpf/symbols/lists.h"

namespace lockblame::bpf {
namespace {

// The values of the kernel's FL_* flags, which say what type a file lock is.
enum : unsigned {
  kPosixLock = 1,
  kFlock = 2,
  kDelegation = 4,
  kLease = 32,
  kOfdLock = 1024,
  kLayout = 2048,
  kAnyLease = kDelegation | kLease | kLayout,
};

// Reads the fields of a file lock or a lease on any kernel. Linux 6.9 moved the fields that the two
// share into struct file_lock_core, at the start of both, and changed their prefix from fl_ to
// flc_.
class LockFields {
 public:
  explicit LockFields(const Places& places)
      : places_(places), has_core_(places.catalog().find_struct("file_lock_core").has_value()) {}

  [[nodiscard]] Object field(Address lock, std::string_view name) const {
    return places_.as(type(), lock).at(prefixed(name));
  }

  [[nodiscard]] Address lock_with(std::string_view name, Address member) const {
    return places_.containing(type(), prefixed(name), member).address();
  }

  [[nodiscard]] FileLock read(Address address) const {
    FileLock lock;
    lock.file = field(address, "file").number();
    lock.owner = field(address, "owner").number();
    lock.flags = field(address, "flags").number();
    lock.type = field(address, "type").number();
    lock.pid = field(address, "pid").number();
    lock.blocker = field(address, "blocker").number();
    lock.is_for_a_remote_client = (lock.flags & (kDelegation | kLayout)) != 0;
    if ((lock.flags & kPosixLock) != 0) {
      const Object whole = places_.as("file_lock", address);
      lock.start = whole.at("fl_start").number();
      lock.end = whole.at("fl_end").number();
      lock.is_for_a_remote_client = whole.at("fl_lmops").number() != 0;
    }
    return lock;
  }

  // Gives the granted lock that a waiting request is blocked by. A request can be queued under an
  // earlier request, so this follows `blocker` until it reaches one that has no blocker itself.
  [[nodiscard]] std::optional<FileLock> lock_above(const FileLock& request) const {
    constexpr int kMostSteps = 64;
    Address above = request.blocker;
    for (int step = 0; step < kMostSteps && above != 0; ++step) {
      const Address next = field(above, "blocker").number();
      if (next == 0) return read(above);
      above = next;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] const char* type() const { return has_core_ ? "file_lock_core" : "file_lock"; }
  [[nodiscard]] std::string prefixed(std::string_view name) const {
    return (has_core_ ? "flc_" : "fl_") + std::string(name);
  }

  const Places& places_;
  bool has_core_;
};

bool conflicts_with(const FileLock& lock, const FileLock& request) {
  const bool overlaps =
      (request.flags & kPosixLock) == 0 || (lock.start <= request.end && request.start <= lock.end);
  return overlaps && lock.owner != request.owner &&
         (lock.type == F_WRLCK || request.type == F_WRLCK);
}

}  // namespace

bool FileLock::is_owned_by_its_file() const {
  return (flags & (kPosixLock | kOfdLock)) != kPosixLock;
}

const char* FileLock::function() const {
  return (flags & kFlock) != 0 ? "flock_lock_inode" : "posix_lock_inode";
}

// Each request for a file lock has a wait queue of its own. So the wait queue entry on the task's
// stack points at a queue head that lies inside the request.
std::optional<FileLock> awaited_file_lock(const Places& places, const StackWords& stack) {
  const RamAndStack memory(places.ram(), stack);
  const Places with_stack(places.catalog(), memory);
  const LockFields locks(with_stack);
  for (const QueueEntry& entry : queue_entries_in(places.catalog(), stack)) {
    if (memory.number(entry.next) != entry.node) continue;
    FileLock request = locks.read(locks.lock_with("wait.head", entry.next));
    if (request.blocker == 0 || (request.flags & (kPosixLock | kFlock | kAnyLease)) == 0) continue;
    // A task that breaks a lease has not opened the file yet, so its request names no file. The
    // file is taken from the lease that blocks the request.
    if ((request.flags & kAnyLease) != 0)
      request.file = locks.lock_above(request).value_or(FileLock{}).file;
    if (request.file != 0) return request;
  }
  return std::nullopt;
}

std::vector<FileLock> locks_in_the_way(const Places& places, const FileLock& request) {
  const LockFields locks(places);
  const char* list = (request.flags & kAnyLease) != 0 ? "flc_lease"
                     : (request.flags & kFlock) != 0  ? "flc_flock"
                                                      : "flc_posix";
  const Address head = places.as("file", request.file).at("f_inode.i_flctx").at(list).address();
  std::vector<FileLock> found;
  if (const auto entries = entries_of_list(places.ram(), head, kMostLocksOfAFile)) {
    for (const Address entry : *entries)
      found.push_back(locks.read(locks.lock_with("list", entry)));
  } else if (const auto lock = locks.lock_above(request)) {
    found.push_back(*lock);
  }
  // A lock can be freed while it is being read, and its memory reused for a lock on another file.
  // So each lock's inode is checked too.
  const Address inode = places.as("file", request.file).at("f_inode").number();
  std::erase_if(found, [&](const FileLock& lock) {
    return !conflicts_with(lock, request) ||
           places.as("file", lock.file).at("f_inode").number() != inode;
  });
  return found;
}

}  // namespace lockblame::bpf
