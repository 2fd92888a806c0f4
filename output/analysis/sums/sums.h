#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "output/analysis/sums/keys.h"
#include "output/event/packed.h"

namespace lockblame::analysis {

enum class Sort { kTotal, kCount, kAvg, kMax, kMin };

std::string_view name_of(Sort sort);

const std::vector<std::string>& sort_names();

// Takes one of sort_names().
Sort parse_sort(std::string_view name);

// The average wait, or zero if no wait was counted. A wait is counted in one row, though its time
// can fall in several. So the total divided by the count can be out of range, and is clamped
// between the shortest and the longest wait.
event::Nanos average(const event::Wait& wait);

// The shortest, average and longest wait as a table shows them. People check these against the
// row's total, so they cover only the part of each wait whose time is in the row.
struct Lengths {
  event::Nanos min;
  event::Nanos average;
  event::Nanos max;
};

// Empty if much of the row's time is from waits that were counted in other rows.
std::optional<Lengths> lengths_within(const event::Wait& wait);

// The rows that have the same cells, added up.
struct Sum {
  std::vector<Cell> cells;  // one for each key
  event::Wait wait;
  event::Hold hold;
  bool is_of_namesakes = false;  // its waiter and holder are two workloads with one name

  // The heaviest of the rows that were added. It is stored packed, since a Row takes kilobytes.
  [[nodiscard]] event::Row heaviest() const;
  event::Packed packed_row;
  event::Nanos heaviest_time{-1};
  event::Time heaviest_end;
};

// Whether the waiter and the holder are different workloads with the same name. Tables for people
// give these a row of their own, so that they are not mistaken for a workload waiting for itself.
bool is_of_namesakes(const event::Waiting& waiting);

// Sums rows by some keys. Its memory follows the number of distinct sums.
class Sums {
 public:
  explicit Sums(std::vector<Key> keys, Wording wording = Wording::kPlain)
      : keys_(std::move(keys)), wording_(wording) {}

  // `body` holds a row.
  void add(const event::Body& body, const Origin& origin);

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  // Finds the sum with the same cells as `like`, which may come from another Sums. Null if none
  // has.
  [[nodiscard]] const Sum* find(const Sum& like) const;

  // Largest first. Ties are broken by the total and then by the names, so the result does not
  // depend on the order of the input.
  [[nodiscard]] std::vector<const Sum*> ranked(Sort sort = Sort::kTotal) const;
  // If the first key is Key::kTime, sorts `sums` by time. Otherwise leaves them as they are.
  void order_by_time(std::span<const Sum*> sums) const;

 private:
  std::vector<Key> keys_;
  Wording wording_;
  std::unordered_map<std::string, Sum> sums_;
  std::vector<Cell> cells_;  // reused by add()
};

}  // namespace lockblame::analysis
