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

// The average wait, or zero if no wait was counted. A wait that spans several reporting windows
// adds time to each, but is counted in only one. So the total divided by the count can be out of
// range, and is clamped between the shortest and the longest wait.
event::Nanos average(const event::Wait& wait);

// The shortest, average and longest wait as a table shows them. A wait can be longer than the total
// on its line of the table, if part of it fell in another line or period. Readers would take that
// for a mistake, so these lengths are adjusted to fit the total.
struct Lengths {
  event::Nanos min;
  event::Nanos average;
  event::Nanos max;
};

// Returns nothing if no wait was counted, or if the average would be well above the longest wait.
// That means that much of the total comes from waits that were counted in another line or period.
std::optional<Lengths> lengths_within(const event::Wait& wait);

// One line of a table: the sum of the Row events that have the same value for each key.
struct Sum {
  std::vector<Cell> cells;  // one for each key
  event::Wait wait;
  event::Hold hold;
  bool is_of_namesakes = false;  // its waiter and holder are two workloads with one name

  // Of the Row events that were added, the one with the most waiting. It is stored packed, since a
  // Row takes kilobytes.
  [[nodiscard]] event::Row heaviest() const;
  event::Packed packed_row;
  event::Nanos heaviest_time{-1};
  event::Time heaviest_end;
};

// Whether the waiter and the holder are different workloads with the same name. Tables for people
// give these a row of their own, so that they are not mistaken for a workload waiting for itself.
bool is_of_namesakes(const event::Waiting& waiting);

// Groups Row events by the given keys, and sums each group. Memory use grows with the number of
// groups, and not with the number of events.
class Sums {
 public:
  explicit Sums(std::vector<Key> keys, Wording wording = Wording::kPlain)
      : keys_(std::move(keys)), wording_(wording) {}

  // `body` must hold an event::Row.
  void add(const event::Body& body, const Origin& origin);

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  // Finds the sum with the same cells as `like`, which may come from another Sums. Null if there is
  // none.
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
