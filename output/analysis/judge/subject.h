#pragma once

#include "output/event/event.h"

namespace lockblame::analysis {

// What an incident is about: one workload, and one class of locks or one kind of cause.
struct Subject {
  event::WorkloadKey waiter = 0;
  std::uint64_t awaited = 0;

  auto operator<=>(const Subject&) const = default;
};

inline std::uint64_t key_of(event::CauseKind kind) {
  return static_cast<std::uint64_t>(kind);
}

inline bool is_about_the_cpu(const Subject& subject) {
  return subject.awaited == key_of(event::CauseKind::kCpu) ||
         subject.awaited == key_of(event::CauseKind::kCpuLimit);
}

// The key does not include which disk a cause is on. Only some events name the disk, so one problem
// would otherwise be split into two incidents.
inline std::uint64_t key_of(const event::Awaited& awaited) {
  if (const auto* cause = std::get_if<event::Cause>(&awaited)) return key_of(cause->kind);
  const auto& lock = std::get<event::Lock>(awaited);
  return std::hash<std::string>()(lock.name.empty() ? lock.kind : lock.name);
}

// The wait must have a waiter.
inline Subject subject_of(const event::Waiting& waiting) {
  return {key_of(waiting.waiter->workload), key_of(waiting.awaited)};
}

}  // namespace lockblame::analysis
