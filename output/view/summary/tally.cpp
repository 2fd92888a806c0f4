#include "output/view/summary/tally.h"

#include <algorithm>
#include <ranges>

namespace lockblame::view {
namespace {

// Cells are text, so none holds a newline.
std::string identity(const std::vector<std::string>& cells, bool namesakes) {
  std::string joined(namesakes ? "\n" : "");
  for (const std::string& each : cells) joined.append(each).push_back('\n');
  return joined;
}

std::uint64_t measure(const event::Wait& wait, Sort sort) {
  if (sort == Sort::kCount) return wait.count;
  if (sort == Sort::kAvg) return average(wait).count();
  if (sort == Sort::kMax) return wait.max.count();
  return sort == Sort::kMin ? wait.min.count() : wait.total.count();
}

}  // namespace

// In the order of Sort.
const std::vector<std::string>& sort_names() {
  static const std::vector<std::string> kNames{"total", "count", "avg", "max", "min"};
  return kNames;
}

std::string_view name_of(Sort sort) {
  return sort_names().at(static_cast<std::size_t>(sort));
}

Sort parse_sort(std::string_view name) {
  return static_cast<Sort>(std::ranges::find(sort_names(), name) - sort_names().begin());
}

event::Nanos average(const event::Wait& wait) {
  if (wait.count == 0) return {};
  const event::Nanos mean(wait.total.count() / wait.count);
  if (wait.max == event::Nanos{}) return mean;
  return std::min({std::max(mean, wait.min), wait.max, wait.total});
}

std::optional<Lengths> lengths_within(const event::Wait& wait) {
  if (wait.count == 0) return std::nullopt;
  const event::Nanos mean(wait.total.count() / wait.count);
  if (mean - wait.max > wait.max / 10) return std::nullopt;
  if (wait.count == 1) return Lengths{mean, mean, mean};
  return Lengths{std::min(wait.min, mean), mean, std::clamp(wait.max, mean, wait.total)};
}

bool is_of_namesakes(const event::Contention& row) {
  return (row.relation == "neighbour" || row.relation == "pod") && row.waiter && row.holder &&
         row.waiter->workload.name == row.holder->workload.name;
}

const Row& Tally::add(const event::Contention& row, const Origin& origin) {
  cells_.clear();
  for (const Key key : keys_) cells_.push_back(cell(key, row, origin, wording_));
  const bool namesakes = wording_ == Wording::kPlain && is_of_namesakes(row) &&
                         std::ranges::count(keys_, Key::kWaiter) > 0 &&
                         std::ranges::count(keys_, Key::kHolder) > 0;
  Row& sum = rows_[identity(cells_, namesakes)];
  if (sum.cells.empty()) sum = {.cells = cells_, .is_of_namesakes = namesakes};
  sum.wait += row.wait;
  sum.hold += row.hold;
  // The earlier wins a tie, whichever was read first.
  if (std::pair(row.wait.total, sum.heaviest_end) > std::pair(sum.heaviest.weight, origin.end)) {
    sum.heaviest = sample_of(row);
    sum.heaviest_end = origin.end;
  }
  return sum;
}

void Tally::keep_heaviest(std::size_t count) {
  const std::vector<const Row*> rows = ranked();
  for (const Row* row : rows | std::views::drop(count))
    rows_.erase(identity(row->cells, row->is_of_namesakes));
}

const Row* Tally::find(const std::vector<std::string>& cells, bool is_of_namesakes) const {
  const auto found = rows_.find(identity(cells, is_of_namesakes));
  return found == rows_.end() ? nullptr : &found->second;
}

std::vector<const Row*> Tally::ranked(Sort sort) const {
  std::vector<const Row*> rows;
  rows.reserve(rows_.size());
  for (const auto& [key, row] : rows_) rows.push_back(&row);
  std::ranges::sort(rows, [sort](const Row* a, const Row* b) {
    const std::pair first(measure(a->wait, sort), a->wait.total);
    const std::pair second(measure(b->wait, sort), b->wait.total);
    return first != second
               ? first > second
               : std::tie(a->cells, a->is_of_namesakes) < std::tie(b->cells, b->is_of_namesakes);
  });
  return rows;
}

void Tally::order_by_time(std::span<const Row*> rows) const {
  if (keys_.front() != Key::kTime) return;
  std::ranges::sort(rows, {}, [](const Row* row) {
    return std::tuple(std::string_view(row->cells.front()), -row->wait.total,
                      std::string_view(row->cells.back()));
  });
}

}  // namespace lockblame::view
