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

// A wait is counted in one row though its time can fall in several, so the total over the count is
// kept between the shortest and the longest wait. Zero while nothing is counted.
event::Nanos average(const event::Wait& wait);

// For people, who check these against the total: only the part of each wait that is in the row.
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

  // The heaviest of its rows. That is packed, since a row takes several kilobytes.
  [[nodiscard]] event::Row heaviest() const;
  event::Packed packed_row;
  event::Nanos heaviest_time{-1};
  event::Time heaviest_end;
};

// People must not read a namesake's hold as the waiter's own, so for them it is a row apart.
bool is_of_namesakes(const event::Waiting& waiting);

// Sums rows by some keys. Its memory follows the number of distinct sums.
class Sums {
 public:
  explicit Sums(std::vector<Key> keys, Wording wording = Wording::kPlain)
      : keys_(std::move(keys)), wording_(wording) {}

  // `body` holds a row.
  void add(const event::Body& body, const Origin& origin);

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  // The one with the same cells as a sum of some other Sums, or null.
  [[nodiscard]] const Sum* find(const Sum& like) const;

  // Largest first. Ties fall to the total and then the names, so the order of input never shows.
  [[nodiscard]] std::vector<const Sum*> ranked(Sort sort = Sort::kTotal) const;
  // If the first key is the time, puts some of the ranked sums in order of that.
  void order_by_time(std::span<const Sum*> sums) const;

 private:
  std::vector<Key> keys_;
  Wording wording_;
  std::unordered_map<std::string, Sum> sums_;
  std::vector<Cell> cells_;  // reused by add()
};

}  // namespace lockblame::analysis
