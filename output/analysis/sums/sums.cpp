#include "output/analysis/sums/sums.h"

#include <algorithm>
#include <ranges>

namespace lockblame::analysis {
namespace {

// Joins the cells into one key for the map. as_text() has escaped all control characters in them,
// so \n and \r are safe as separators.
std::string identity(const std::vector<Cell>& cells, bool namesakes) {
  std::string joined(namesakes ? "\n" : "");
  for (const Cell& each : cells)
    joined.append(each.text).push_back(each.is_placeholder ? '\r' : '\n');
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
  return std::max(std::min(mean, wait.max), wait.min);
}

std::optional<Lengths> lengths_within(const event::Wait& wait) {
  if (wait.count == 0) return std::nullopt;
  const event::Nanos mean(wait.total.count() / wait.count);
  if (mean - wait.max > wait.max / 10) return std::nullopt;
  if (wait.count == 1) return Lengths{mean, mean, mean};
  return Lengths{std::min(wait.min, mean), mean, std::clamp(wait.max, mean, wait.total)};
}

event::Row Sum::heaviest() const {
  event::Body body(std::in_place_type<event::Row>);
  if (!packed_row.details.empty()) unpack(packed_row.details, packed_row.figures, body);
  return std::get<event::Row>(std::move(body));
}

bool is_of_namesakes(const event::Waiting& waiting) {
  return is_another_workload(waiting.relation) && waiting.waiter && waiting.holder &&
         waiting.waiter->workload.name == waiting.holder->workload.name;
}

void Sums::add(const event::Body& body, const Origin& origin) {
  const auto& row = std::get<event::Row>(body);
  cells_.clear();
  for (const Key key : keys_) cells_.push_back(cell(key, row, origin, wording_));
  const bool namesakes = wording_ == Wording::kPlain && is_of_namesakes(row) &&
                         std::ranges::count(keys_, Key::kWaiter) > 0 &&
                         std::ranges::count(keys_, Key::kHolder) > 0;
  Sum& sum = sums_[identity(cells_, namesakes)];
  if (sum.cells.empty()) sum = {.cells = cells_, .is_of_namesakes = namesakes};
  sum.wait += row.wait;
  sum.hold += row.hold;
  // Of two equally heavy rows, keep the one from the earlier window, whichever was read first.
  if (std::pair(row.wait.total, sum.heaviest_end) > std::pair(sum.heaviest_time, origin.end)) {
    pack(body, sum.packed_row);
    sum.heaviest_time = row.wait.total;
    sum.heaviest_end = origin.end;
  }
}

const Sum* Sums::find(const Sum& like) const {
  const auto found = sums_.find(identity(like.cells, like.is_of_namesakes));
  return found == sums_.end() ? nullptr : &found->second;
}

std::vector<const Sum*> Sums::ranked(Sort sort) const {
  std::vector<const Sum*> sums;
  sums.reserve(sums_.size());
  for (const auto& [key, sum] : sums_) sums.push_back(&sum);
  std::ranges::sort(sums, [sort](const Sum* a, const Sum* b) {
    const std::pair first(measure(a->wait, sort), a->wait.total);
    const std::pair second(measure(b->wait, sort), b->wait.total);
    return first != second
               ? first > second
               : std::tie(a->cells, a->is_of_namesakes) < std::tie(b->cells, b->is_of_namesakes);
  });
  return sums;
}

void Sums::order_by_time(std::span<const Sum*> sums) const {
  if (keys_.front() != Key::kTime) return;
  std::ranges::sort(sums, {}, [](const Sum* sum) {
    return std::tuple(std::string_view(sum->cells.front().text), -sum->wait.total,
                      std::string_view(sum->cells.back().text));
  });
}

}  // namespace lockblame::analysis
