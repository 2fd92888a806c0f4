// Converts the probes' enums, character arrays and rows into the types of sample.h.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// The probes' enums have the same values as the event model's enums, so a cast converts them.
static_assert(LB_BY_LIMIT == static_cast<int>(Evidence::kLimit) &&
              LB_STOPPED == static_cast<int>(State::kStopped) &&
              LB_NO_OWNER == static_cast<int>(Reason::kOwnerless));

inline Evidence to_evidence(unsigned number) {
  return static_cast<Evidence>(number);
}

inline State to_state(unsigned number) {
  return static_cast<State>(number);
}

inline Reason to_reason(unsigned number) {
  return static_cast<Reason>(number);
}

template <std::size_t kSize>
std::string text_of(const char (&bytes)[kSize]) {
  return {bytes, strnlen(bytes, kSize)};
}

inline std::optional<event::Process> to_task(const lb_process& process) {
  if (process.tid == 0) return std::nullopt;
  return event::Process{process.pid, text_of(process.name), process.tid,
                        text_of(process.thread_name)};
}

inline SampledParty to_party(const lb_task_facts& facts) {
  return {facts.actor.cgroup, facts.actor.kernel != 0, {}, to_task(facts.process)};
}

// Returns totals that count one finished wait of this duration, but add no time. Use this when the
// wait's time has already been reported piece by piece while it lasted.
inline Totals counting_one(Nanos duration) {
  Totals totals{.count = 1, .min = duration, .max = duration};
  Nanos threshold = std::chrono::microseconds(10);
  for (std::uint64_t& over : totals.over)
    over = duration > std::exchange(threshold, 10 * threshold);
  return totals;
}

inline Totals totals_of(const lb_row& row) {
  Totals totals{row.count, Nanos(row.total), Nanos(row.min), Nanos(row.max)};
  std::ranges::copy(row.over, totals.over.begin());
  static_assert(Instants().size() == 64UL * LB_INSTANT_WORDS &&
                kInstantGap == Nanos(1 << LB_INSTANT_SHIFT));
  for (std::size_t word = 0; word < LB_INSTANT_WORDS; ++word)
    totals.instants |= Instants(row.instants[word]) << 64 * word;
  totals.unmarked = {Instant(Nanos(row.unmarked.from)), Instant(Nanos(row.unmarked.to))};
  return totals;
}

}  // namespace lockblame::bpf
