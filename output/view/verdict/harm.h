// Who was hurt most, on what, and who is behind it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "output/view/summary/summary.h"

namespace lockblame::view {

inline constexpr std::string_view kSignificanceRule =
    "Significant means waiting for 1% of the time and 100 ms in all, or for 1 s within 10 s.";

// One workload's waiting on one lock or cause. It points into its summary.
struct Harm {
  std::string waiter;
  std::string label;  // the lock or cause, as in a table
  event::Nanos time{};
  event::Nanos all_waiting{};               // of this waiter, on anything
  std::vector<const Row*> rows;             // heaviest first
  std::vector<const event::Stall*> stalls;  // longest first

  // The workload that stands out among the holders, which may be the waiter or the kernel.
  std::string holder;
  const Row* holders_row = nullptr;  // null if only a stall names it
  bool is_own = false;
  bool is_mutual = false;
  const event::Stall* chain = nullptr;  // the longest in which it was held up too, if it mostly was
  std::string culprit;                  // proved, and no victim itself
  std::string suspect;
  std::string basis;
};

// One row of a summary's blame(), taken by itself.
Harm harm_of(const Row& row);

// `stuck_now`, if there are any, are all that is considered. Empty if nothing is significant.
std::optional<Harm> worst_harm(const Summary& summary, std::span<const event::Stall> stuck_now);

}  // namespace lockblame::view
