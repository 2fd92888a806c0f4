// Everything that a workload can wait for, other than a lock.
// A new cause is one row of LOCKBLAME_CAUSES, and its topic in analysis/advice/advice.toml.
#pragma once

#include <string>

#include "output/event/vocabulary.h"

namespace lockblame::event {

// Whether short waits for a cause are normal. That decides how large a share of the time such waits
// must take before they are reported as an incident: see analysis/judge/thresholds.h.
enum class Nature : std::uint8_t {
  kOrdinary,  // A healthy workload waits for this, as it does for its own reads.
  kLimit,     // A cgroup's setting holds the workload back on purpose.
  kFault,     // A healthy host keeps nobody waiting for this.
  kShortage,  // The host has too little of something. Some of that is normal on a busy host.
};

enum CauseTrait : unsigned {
  // Other workloads' use of the same disk can make the wait longer.
  kOnADisk = 1,
  // The wait follows from the task's own request or its own cgroup's limit. A lock holder that is
  // stuck itself is usually excused as a "fellow victim", but not if it waits for such a cause.
  kOwnDoing = 2,
  // It is a wait for the server behind a mount, so it can have a mount point and a server.
  kOnAFileServer = 4,
  // Another task can end the wait, and the agent can find that task only while the wait lasts. Many
  // such waits are intentional, as when a standby waits for its leader's file lock.
  kBehindATask = 8,
};

// Each ROW gives the CauseKind enumerator, the word for it in events, its Nature, its CauseTrait
// flags, and the phrase that follows "waiting for" in a message.
// clang-format off
#define LOCKBLAME_CAUSES(ROW)                                                                     \
  ROW(kNone,        "",             kOrdinary, 0,         "various things in the kernel")         \
  ROW(kFuse,        "fuse",         kOrdinary, kOnAFileServer, "a FUSE server")                   \
  ROW(kNfs,         "nfs",          kOrdinary, kOnAFileServer, "an NFS server")                   \
  ROW(kFileServer,  "file-server",  kOrdinary, kOnAFileServer, "a file server")                   \
  ROW(kScanner,     "scanner",      kOrdinary, 0,         "a file scanner's permission")          \
  ROW(kFileLock,    "file-lock",    kOrdinary, kBehindATask, "a file lock")                       \
  ROW(kPipe,        "pipe",         kOrdinary, kBehindATask, "its output to be read")             \
  ROW(kProgramLock, "program-lock", kOrdinary, kBehindATask, "a mutex of its own program")        \
  ROW(kExit,        "exit",         kOrdinary, kBehindATask, "the last of its processes to go")   \
  ROW(kJournal,     "journal",      kOrdinary, kOnADisk,  "the file system's journal")            \
  ROW(kPage,        "page",         kOrdinary, kOnADisk,  "file data to be read or written")      \
  ROW(kWriteback,   "writeback",    kOrdinary, kOnADisk,  "data to be written out")               \
  ROW(kDirtyLimit,  "dirty-limit",  kOrdinary, kOnADisk,  "the disk to catch up with its writes") \
  ROW(kIoLimit,     "io-limit",     kLimit,    kOwnDoing, "its turn under an I/O limit")          \
  ROW(kDisk,        "disk",         kOrdinary, kOnADisk,  "the disk")                             \
  ROW(kLookup,      "lookup",       kOrdinary, 0,         "another task's lookup of the same name") \
  ROW(kFrozenFs,    "frozen-fs",    kFault,    0,         "a frozen file system")                 \
  ROW(kMemoryLimit, "memory-limit", kLimit,    kOwnDoing, "memory under a limit")                 \
  ROW(kReclaim,     "reclaim",      kFault,    0,         "the host to free memory")              \
  ROW(kRcu,         "rcu",          kOrdinary, kOwnDoing, "an RCU grace period")                  \
  ROW(kWork,        "work",         kOrdinary, kOwnDoing, "a kernel worker")                      \
  ROW(kRetry,       "retry",        kFault,    0,         "the network settings' lock, trying again and again") \
  ROW(kCpu,         "cpu",          kShortage, 0,         "a CPU")                                \
  ROW(kCpuLimit,    "cpu-limit",    kLimit,    kOwnDoing, "its turn under a CPU limit")           \
  ROW(kMemory,      "memory",       kShortage, 0,         "memory")                               \
  ROW(kOther,       "other",        kOrdinary, kOwnDoing, "something in the kernel")
// clang-format on

#define LOCKBLAME_AS_NAME(name, word, nature, traits, phrase) name,
enum class CauseKind : std::uint8_t { LOCKBLAME_CAUSES(LOCKBLAME_AS_NAME) };
#undef LOCKBLAME_AS_NAME

#define LOCKBLAME_AS_WORD(name, word, nature, traits, phrase) word,
template <>
inline constexpr auto kWords<CauseKind> = word_list({LOCKBLAME_CAUSES(LOCKBLAME_AS_WORD)});
#undef LOCKBLAME_AS_WORD

struct CauseFacts {
  Nature nature;
  unsigned traits;
  std::string_view phrase;
};

#define LOCKBLAME_AS_FACTS(name, word, nature, traits, phrase) {Nature::nature, traits, phrase},
inline constexpr CauseFacts kCauseFacts[]{LOCKBLAME_CAUSES(LOCKBLAME_AS_FACTS)};
#undef LOCKBLAME_AS_FACTS

constexpr const CauseFacts& facts_of(CauseKind kind) {
  return kCauseFacts[static_cast<std::size_t>(kind)];
}

constexpr bool has_trait(CauseKind kind, CauseTrait trait) {
  return (facts_of(kind).traits & trait) != 0;
}

constexpr bool is_about_the_cpu(CauseKind kind) {
  return kind == CauseKind::kCpu || kind == CauseKind::kCpuLimit;
}

struct Cause {
  CauseKind kind = CauseKind::kNone;
  std::string function;
  std::string device;
  std::string filesystem;
  std::string limit;  // the setting and its value, as in "cpu.max=10000 100000"
  // The path of the cgroup that has `limit`. It is set only in Party::cause, and only if that
  // cgroup is an ancestor of the party's own.
  std::string limit_cgroup;
  bool is_estimated = false;  // the time comes from samples
  std::string path;           // the locked file, the FIFO, the socket or the mount point
  std::string server;         // a file server's name or address, or the peer of a full socket

  auto operator<=>(const Cause&) const = default;
};

// The cause as a phrase that can follow "waiting for", such as "the file system's journal (ext4 on
// vda)".
std::string cause_in_words(const Cause& cause);

// A short name of the cause for a table, such as "journal vda" or "other: p9_client_rpc".
std::string cause_label(const Cause& cause);

}  // namespace lockblame::event
