#include "bpf/symbols/mutexes.h"

#include <linux/futex.h>

#include "bpf/probes/kernel/futexes.h"

namespace lockblame::bpf {
namespace {

// glibc's locks inside stdio look like mutexes, but have a pointer where a mutex has its owner and
// its number of users. The pointer's upper half is either 0 or more than this limit, so a number of
// users from 1 to this limit rules those locks out.
constexpr std::uint32_t kMostUsers = 0x5000;

// The fields of glibc's pthread_mutex_t that follow its futex word.
struct GlibcMutex {
  std::uint32_t owner;
  std::uint32_t users;
  std::uint32_t kind;

  GlibcMutex(std::uint64_t address, const ReadUserWord& read)
      : owner(read(address + 8)), users(read(address + 12)), kind(read(address + 16)) {}

  [[nodiscard]] bool is_plain() const {
    // The bits that `kind` may have in an ordinary mutex: its type, such as recursive, and the
    // flags for sharing between processes and for lock elision.
    constexpr std::uint32_t kKnownBits = 3 | 128 | 256 | 512;
    return owner <= LB_GREATEST_TID && users >= 1 && users <= kMostUsers &&
           (kind & ~kKnownBits) == 0;
  }

  [[nodiscard]] bool is_robust_and_owned_by(std::uint32_t tid) const {
    constexpr std::uint32_t kRobust = 16;
    return owner == tid && (kind & kRobust) != 0 && kind < 1024;
  }
};

// musl keeps a mutex's type in the word before the futex word, and its number of waiters in the
// word after. Its plain mutexes have the type 0, and record no owner.
bool is_typed_musl_mutex(std::uint64_t address, const ReadUserWord& read) {
  constexpr std::uint32_t kTypeBits = 7;
  constexpr std::uint32_t kShared = 128;
  const std::uint32_t type = read(address - 4) & ~kShared;
  const std::uint32_t waiters = read(address + 4);
  return type != 0 && type <= kTypeBits && waiters >= 1 && waiters <= kMostUsers;
}

}  // namespace

std::optional<AwaitedMutex> awaited_mutex(const FutexCall& call, const ReadUserWord& read) {
  const lb_mutex_protocol protocol = lb_mutex_protocol_of(call.operation, call.value);
  if (protocol == LB_NO_MUTEX) return std::nullopt;
  const std::uint32_t word = read(call.address);
  AwaitedMutex mutex{.owner = word & FUTEX_TID_MASK,
                     .is_private = (call.operation & FUTEX_PRIVATE_FLAG) != 0,
                     .inherits_priority = protocol == LB_INHERITS_PRIORITY};
  if (mutex.inherits_priority) return mutex;
  if (word != call.value) return std::nullopt;
  const GlibcMutex fields(call.address, read);
  if (protocol == LB_GLIBC_MUTEX) {
    mutex.owner = fields.owner;
    return fields.is_plain() ? std::optional(mutex) : std::nullopt;
  }
  const bool is_mutex =
      fields.is_robust_and_owned_by(mutex.owner) || is_typed_musl_mutex(call.address, read);
  return is_mutex ? std::optional(mutex) : std::nullopt;
}

}  // namespace lockblame::bpf
