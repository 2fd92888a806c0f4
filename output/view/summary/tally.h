#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "output/event/event.h"
#include "output/view/summary/keys.h"
#include "output/view/summary/sample.h"

namespace lockblame::view {

enum class Sort { kTotal, kCount, kAvg, kMax, kMin };

std::string_view name_of(Sort sort);

const std::vector<std::string>& sort_names();

// Takes one of sort_names().
Sort parse_sort(std::string_view name);

// A wait is counted in one row though its time can fall in several, so the total over the count is
// kept between the shortest and the longest wait, and within the total. Zero while nothing is
// counted.
event::Nanos average(const event::Wait& wait);

// For people, who check these against the total: only the part of each wait that is in the row.
struct Lengths {
  event::Nanos min;
  event::Nanos average;
  event::Nanos max;
};

// Empty if much of the row's time is from waits that were counted in other rows.
std::optional<Lengths> lengths_within(const event::Wait& wait);

struct Row {
  std::vector<std::string> cells;  // one for each key
  event::Wait wait;
  Sample heaviest;
  event::Hold hold;
  event::Time heaviest_end;
  bool is_of_namesakes = false;  // its waiter and holder are two workloads with one name
};

// People must not read a namesake's hold as the waiter's own, so for them it is a row apart.
bool is_of_namesakes(const event::Contention& row);

// Sums contention rows by some keys. Its memory follows the number of distinct rows.
class Tally {
 public:
  explicit Tally(std::vector<Key> keys, Wording wording = Wording::kPlain)
      : keys_(std::move(keys)), wording_(wording) {}

  const Row& add(const event::Contention& row, const Origin& origin);

  void keep_heaviest(std::size_t count);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  [[nodiscard]] const Row* find(const std::vector<std::string>& cells,
                                bool is_of_namesakes = false) const;

  // Largest first. Ties fall to the total and then the names, so the order of input never shows.
  [[nodiscard]] std::vector<const Row*> ranked(Sort sort = Sort::kTotal) const;
  // If the first key is the time, puts some of the ranked rows in order of that.
  void order_by_time(std::span<const Row*> rows) const;

 private:
  std::vector<Key> keys_;
  Wording wording_;
  std::unordered_map<std::string, Row> rows_;
  std::vector<std::string> cells_;  // reused by add()
};

}  // namespace lockblame::view
