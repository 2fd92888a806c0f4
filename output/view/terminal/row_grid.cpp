#include "output/view/terminal/row_grid.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

bool has(const std::vector<Key>& keys, Key key) {
  return std::ranges::count(keys, key) > 0;
}

Span key_cell(Key key, const Cell& cell, const Sum& sum, bool beside_waiter) {
  if (key == Key::kHolder && beside_waiter && sum.heaviest().relation == event::Relation::kSelf)
    return {"(itself)", Style::kFaint};
  if (cell.is_placeholder) return {cell.text, Style::kFaint};
  if (key == Key::kHolder) return {cell.text, Style::kCulprit};
  if (key == Key::kWaiter) return {cell.text, Style::kWaiter};
  return {cell.text, key == Key::kLock ? Style::kLock : Style::kPlain};
}

Span kind_cell(const Sum& sum) {
  const event::Row heaviest = sum.heaviest();
  return {heaviest.lock() != nullptr ? event::as_text(heaviest.lock()->kind) : "", Style::kFaint};
}

std::vector<Span> number_cells(const event::Wait& wait, event::Nanos total) {
  using analysis::Lengths;
  const auto length = [lengths = analysis::lengths_within(wait)](event::Nanos Lengths::* which) {
    return Span{lengths ? event::format_duration(*lengths.*which) : "-"};
  };
  return {{event::format_duration(wait.total), Style::kStrong},
          {event::format_share(wait.total, total)},
          {event::format_count(wait.count)},
          length(&Lengths::average),
          length(&Lengths::max),
          length(&Lengths::min)};
}

std::vector<Span> hold_cells(const event::Hold& hold) {
  if (hold == event::Hold{}) return {{"-"}, {"-"}};
  return {{event::format_count(hold.count)}, {event::format_duration(hold.max)}};
}

std::vector<Column> number_columns(Sort sort) {
  const auto unless = [sort](Sort kept, int dispensable) { return sort == kept ? 0 : dispensable; };
  return {{"TOTAL", true, unless(Sort::kTotal, 1)}, {"SHARE", true, 5},
          {"COUNT", true, unless(Sort::kCount, 3)}, {"AVG", true, unless(Sort::kAvg, 4)},
          {"MAX", true, unless(Sort::kMax, 2)},     {"MIN", true, unless(Sort::kMin, 6)}};
}

}  // namespace

std::vector<Column> key_columns(const std::vector<Key>& keys) {
  std::vector<Column> columns;
  columns.reserve(keys.size());
  for (const Key key : keys) columns.push_back({boost::to_upper_copy(std::string(name_of(key)))});
  return columns;
}

std::vector<Span> key_cells(const std::vector<Key>& keys, const Sum& row) {
  std::vector<Span> cells;
  cells.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    cells.push_back(key_cell(keys[i], row.cells[i], row, has(keys, Key::kWaiter)));
  }
  return cells;
}

Grid row_grid(const std::vector<Key>& keys, std::span<const Sum* const> rows, event::Nanos total,
              Sort sort) {
  const bool with_kind = has(keys, Key::kLock) && !has(keys, Key::kKind);
  Grid grid{key_columns(keys)};
  if (with_kind) grid.columns.push_back({"KIND", false, 7});
  std::ranges::move(number_columns(sort), std::back_inserter(grid.columns));
  const bool with_holds =
      std::ranges::any_of(rows, [](const Sum* row) { return row->hold != event::Hold{}; });
  if (with_holds)
    grid.columns.insert(grid.columns.end(), {{"HOLDS", true, 4}, {"LONGEST", true, 2}});
  for (const Sum* row : rows) {
    auto& cells = grid.rows.emplace_back(key_cells(keys, *row));
    if (with_kind) cells.push_back(kind_cell(*row));
    std::ranges::move(number_cells(row->wait, total), std::back_inserter(cells));
    if (with_holds) std::ranges::move(hold_cells(row->hold), std::back_inserter(cells));
  }
  return grid;
}

}  // namespace lockblame::view
