// Enums for the fields of an event that have a fixed set of values, each with the words that stand
// for its values in the JSON. Every list of words is in the order of its enum. An enum's first
// value stands for an absent field, and for a word that only a later release knows.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace lockblame::event {

template <std::size_t kSize>
constexpr std::array<std::string_view, kSize> word_list(const char* const (&words)[kSize]) {
  std::array<std::string_view, kSize> list;
  std::ranges::copy(words, list.begin());
  return list;
}

template <class Enum>
inline constexpr bool kWords = false;

enum class Type : std::uint8_t {
  kNone,
  kContention,
  kStall,
  kBlocking,
  kHang,
  kPressure,
  kIncident,
  kStatus
};
template <>
inline constexpr auto kWords<Type> =
    word_list({"", "contention", "stall", "blocking", "hang", "pressure", "incident", "status"});

enum class Role : std::uint8_t {
  kNone,
  kContainer,
  kSandbox,
  kMonitor,
  kPod,
  kGroup,
  kVm,
  kBuild,
  kHost,
  kKernel
};
template <>
inline constexpr auto kWords<Role> = word_list(
    {"", "container", "sandbox", "monitor", "pod", "group", "vm", "build", "host", "kernel"});

// How the holder is related to the waiter: the same workload, the same pod, and so on.
enum class Relation : std::uint8_t { kUnknown, kSelf, kPod, kNeighbour, kKernel };
template <>
inline constexpr auto kWords<Relation> =
    word_list({"unknown", "self", "pod", "neighbour", "kernel"});

// Whether a waiter is a task or an interrupt.
enum class Context : std::uint8_t { kNone, kTask, kSoftirq, kHardirq, kNmi };
template <>
inline constexpr auto kWords<Context> = word_list({"", "task", "softirq", "hardirq", "nmi"});

// The evidence by which a holder was identified. docs/reference/events.md explains each value.
enum class Evidence : std::uint8_t {
  kNone,
  kOwner,
  kRelease,
  kHandover,
  kStack,
  kServer,
  kFreeze,
  kLimit,
  kRan,
  kReader,
  kParent,
  kSurvivor
};
template <>
inline constexpr auto kWords<Evidence> =
    word_list({"", "owner", "release", "handover", "stack", "server", "freeze", "limit", "ran",
               "reader", "parent", "survivor"});

// The grounds on which a workload is named as a suspect. docs/reference/events.md explains each.
enum class Basis : std::uint8_t {
  kNone,
  kReader,
  kNext,
  kWrites,
  kOwner,
  kReads,
  kMemory,
  kUnread
};
template <>
inline constexpr auto kWords<Basis> =
    word_list({"", "reader", "next", "writes", "owner", "reads", "memory", "unread"});

// Why a holder is slow.
enum class State : std::uint8_t {
  kNone,
  kRunning,
  kPreempted,
  kThrottled,
  kFrozen,
  kReclaim,
  kIo,
  kSleeping,
  kBlocked,
  kStopped
};
template <>
inline constexpr auto kWords<State> =
    word_list({"", "running", "preempted", "throttled", "frozen", "reclaim", "io", "sleeping",
               "blocked", "stopped"});

// Why a wait has no holder.
enum class Reason : std::uint8_t {
  kNone,
  kWakeup,
  kQueue,
  kReaders,
  kUnseen,
  kRcu,
  kSampled,
  kEvicted,
  kOwnerless,
  kSteal,
  kRemote,
  kShared,
  kAbandoned
};
template <>
inline constexpr auto kWords<Reason> =
    word_list({"", "wakeup", "queue", "readers", "unseen", "rcu", "sampled", "evicted", "ownerless",
               "steal", "remote", "shared", "abandoned"});

// What a waiter has been told to do, but cannot do until its wait is over.
enum class Delayed : std::uint8_t { kNone, kExit, kPause };
template <>
inline constexpr auto kWords<Delayed> = word_list({"", "exit", "pause"});

enum class Phase : std::uint8_t { kNone, kStarted, kRunning, kStopped };
template <>
inline constexpr auto kWords<Phase> = word_list({"", "started", "running", "stopped"});

template <class Enum>
constexpr std::string_view word(Enum value) {
  return kWords<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr Enum from_word(std::string_view text) {
  const auto found = std::ranges::find(kWords<Enum>, text);
  return static_cast<Enum>(found == kWords<Enum>.end() ? 0 : found - kWords<Enum>.begin());
}

}  // namespace lockblame::event
