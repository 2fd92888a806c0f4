// The one summary behind every view. It does no input or output and reads no clock.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "output/event/event.h"
#include "output/view/summary/runs.h"
#include "output/view/summary/stalls.h"
#include "output/view/summary/strains.h"
#include "output/view/summary/tally.h"

namespace lockblame::view {

// The keys of Summary::blame(), and the index of each in a row's cells.
inline std::vector<Key> blame_keys() {
  return {Key::kWaiter, Key::kLock, Key::kHolder};
}
enum BlameCell : std::size_t { kWaiterCell, kLockCell, kHolderCell };

// How much of the waiting is explained.
struct Coverage {
  event::Nanos named_lock{};
  event::Nanos named_cause{};
  event::Nanos named_holder{};
  event::Nanos folded{};
  std::map<std::string, event::Nanos> by_relation;
};

class Summary {
 public:
  // `step` is that of Key::kTime.
  explicit Summary(std::vector<Key> by = blame_keys(), Wording wording = Wording::kPlain,
                   std::chrono::milliseconds step = std::chrono::minutes(1));

  // Only rows add time. Stalls, hangs and pressure describe what those count already.
  // Throws std::invalid_argument if the total no longer fits its integer.
  void add(const event::Event& event);

  // Notes an event that a filter kept out, so that an empty summary does not read as a quiet host.
  void pass_over() { filtered_ = true; }
  [[nodiscard]] bool filtered() const { return filtered_; }

  // Takes every event of the period, whether or not it is counted.
  Runs& runs() { return runs_; }
  [[nodiscard]] const Runs& runs() const { return runs_; }

  [[nodiscard]] const Tally& rows() const { return rows_ ? *rows_ : blame_; }
  [[nodiscard]] const Tally& blame() const { return blame_; }
  [[nodiscard]] const event::Wait& total() const { return total_; }
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  [[nodiscard]] const Stalls& stalls() const { return stalls_; }
  [[nodiscard]] const Strains& strains() const { return strains_; }
  void list_every_stall() { stalls_.list_all(); }

  // Bounds blame(), for a view that has its own sums. Past this many rows, the lighter half goes.
  void limit_rows(std::size_t most) { most_rows_ = most; }
  [[nodiscard]] bool has_dropped_rows() const { return has_dropped_rows_; }

 private:
  void add(const event::Event& event, const event::Contention& row);

  Tally blame_{blame_keys()};
  std::optional<Tally> rows_;  // unless it would be the same as blame_
  event::Wait total_;
  Coverage coverage_;
  Stalls stalls_;
  Strains strains_;
  std::chrono::milliseconds step_;
  Runs runs_;
  bool filtered_ = false;
  std::size_t most_rows_ = SIZE_MAX;
  bool has_dropped_rows_ = false;
};

}  // namespace lockblame::view
