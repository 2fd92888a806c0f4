// Sums events for the table, the HTML page and `top`. It does no input or output and reads no
// clock.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>
#include <vector>

#include "output/analysis/sums/runs.h"
#include "output/analysis/sums/sums.h"

namespace lockblame::analysis {

// How much of the total waiting has a known lock, cause or holder, and how much was merged
// ("folded") into rows that lack such detail.
struct Coverage {
  event::Nanos named_lock{};
  event::Nanos named_cause{};
  event::Nanos named_holder{};
  event::Nanos folded{};
};

// The workload, and the lock or cause, with the most waiting in the events of any one agent
// process.
struct LargestWaiting {
  event::RunKey run = 0;
  std::string waiter;  // `waiter` and `awaited` are worded for use in a sentence
  std::string awaited;
  event::Nanos time{};
};

struct LongWaitCount {
  std::uint64_t count = 0;
  event::Nanos longest{};
};

class Summary {
 public:
  // If `by` is empty, only the totals are kept. `step` is the length of the time buckets for
  // Key::kTime.
  explicit Summary(std::vector<Key> by = default_keys(), Wording wording = Wording::kPlain,
                   std::chrono::milliseconds step = std::chrono::minutes(1), Period period = {});

  // Only Row events, which sum the waits of a window, add time. Stall, hang and pressure events
  // describe the same waits, and would count them twice. Throws std::invalid_argument if the total
  // no longer fits its integer.
  void add(const event::Event& event);
  // Counts one stall or hang. Call it once for each, after its events have been joined.
  void count(const event::LongWait& wait);

  // Notes an event that a filter kept out, so that an empty summary does not read as a quiet host.
  void pass_over() { filtered_ = true; }
  [[nodiscard]] bool filtered() const { return filtered_; }

  // `runs()` tracks when the agents were watching and which events are missing. So the caller must
  // add every event to it, including the events that the filters drop.
  Runs& runs() { return runs_; }
  [[nodiscard]] const Runs& runs() const { return runs_; }

  [[nodiscard]] const Sums& sums() const { return sums_; }
  [[nodiscard]] const event::Wait& total() const { return total_; }
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  [[nodiscard]] const LongWaitCount& long_waits() const { return long_waits_; }
  [[nodiscard]] const LargestWaiting& largest() const { return largest_; }
  // For each holder's name, how long it kept other workloads waiting. Empty if `by` was empty.
  [[nodiscard]] const auto& caused() const { return caused_; }

 private:
  void note_largest(const event::Event& event, const event::Row& row);

  Sums sums_;
  event::Wait total_;
  Coverage coverage_;
  LongWaitCount long_waits_;
  std::chrono::milliseconds step_;
  Runs runs_;
  bool filtered_ = false;
  boost::unordered_flat_map<std::string, event::Nanos> caused_;
  LargestWaiting largest_;
  event::RunKey latest_run_ = 0;
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, event::Nanos> of_latest_run_;
};

}  // namespace lockblame::analysis
