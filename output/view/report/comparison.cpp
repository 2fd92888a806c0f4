#include "output/view/report/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "output/analysis/sums/caveats.h"
#include "output/event/json_writer.h"
#include "output/event/units.h"
#include "output/view/report/records.h"
#include "output/view/terminal/row_grid.h"

namespace lockblame::view {
namespace {

double seconds_watched(const Summary& summary, std::string_view which) {
  const std::chrono::duration<double> watched = summary.runs().time_of_rows();
  if (watched.count() > 0) return watched.count();
  throw std::invalid_argument(fmt::format("cannot compare: the {} covers no time", which));
}

std::string format_rate(double nanos) {
  const auto whole = static_cast<event::Nanos::rep>(std::min(std::round(nanos), 9e18));
  return nanos == 0 ? "0" : event::format_duration(event::Nanos(whole)) + "/s";
}

}  // namespace

Comparison::Comparison(const Summary& before, const Summary& after, Presentation presentation)
    : before_(before),
      after_(after),
      presentation_(std::move(presentation)),
      seconds_before_(seconds_watched(before, "baseline")),
      seconds_after_(seconds_watched(after, "input")) {
  for (const Sum* row : after.sums().ranked(presentation_.sort)) {
    const Sum* earlier = before.sums().find(*row);
    changes_.push_back({row, earlier ? earlier->wait : event::Wait{}, row->wait});
  }
  for (const Sum* row : before.sums().ranked(presentation_.sort)) {
    if (after.sums().find(*row) == nullptr) changes_.push_back({row, row->wait, {}});
  }
  if (presentation_.sort == Sort::kTotal) {
    std::ranges::sort(changes_, std::greater(), [this](const Change& change) {
      return std::abs(rates(change).after - rates(change).before);
    });
  }
  changes_.resize(presentation_.shown_of(changes_.size()));
}

Comparison::Rates Comparison::rates(const Change& change) const {
  return {static_cast<double>(change.before.total.count()) / seconds_before_,
          static_cast<double>(change.after.total.count()) / seconds_after_};
}

std::vector<Span> Comparison::number_cells(const Change& change) const {
  const auto [before, after] = rates(change);
  const Style style = after == before  ? Style::kPlain
                      : after > before ? Style::kAlarm
                                       : Style::kGood;
  const std::string sign = after == before ? "" : after > before ? "+" : "-";
  const std::string factor = before == 0 ? "new" : fmt::format("x{:.2f}", after / before);
  return {{format_rate(before)},
          {format_rate(after)},
          {sign + format_rate(std::abs(after - before)), style},
          {after == 0 ? "gone" : factor, style}};
}

std::string Comparison::headline() const {
  const auto [before, after] = rates({nullptr, before_.total(), after_.total()});
  if (before == after) return fmt::format("Waiting stayed at {}.", format_rate(after));
  return fmt::format("Waiting {} from {} to {}.", after > before ? "rose" : "fell",
                     format_rate(before), format_rate(after));
}

std::string Comparison::table() const {
  const auto& keys = after_.sums().keys();
  Grid grid{key_columns(keys)};
  grid.columns.insert(grid.columns.end(),
                      {{"BEFORE", true, 1}, {"AFTER", true, 2}, {"CHANGE", true}, {"", true, 3}});
  const auto add = [&](std::vector<Span> cells, const Change& change) {
    cells.resize(keys.size());
    std::ranges::move(number_cells(change), std::back_inserter(cells));
    grid.rows.push_back(std::move(cells));
  };
  for (const Change& change : changes_) add(key_cells(keys, *change.row), change);
  add({{"Total", Style::kStrong}}, {nullptr, before_.total(), after_.total()});

  const std::size_t width = presentation_.terminal.width;
  Lines lines = wrap({headline(), Style::kStrong}, width);
  lines.emplace_back();
  append(lines, lay_out(grid, width));
  lines.emplace_back();
  for (const std::string& note : presentation_.notes)
    append(lines, wrap({note, Style::kWarning}, width));
  for (const auto& [label, side] : {std::pair("Before", &before_), std::pair("After", &after_)}) {
    const auto text =
        fmt::format("{}: {} {}", label, scope_sentence(side->runs()), closing_line(*side));
    append(lines, wrap({text, Style::kFaint}, width));
  }
  return print(lines, presentation_.terminal);
}

std::string Comparison::csv() const {
  std::string out = csv_titles(after_.sums().keys()) +
                    "count,total_ns,ns_per_s,baseline_count,baseline_total_ns,baseline_ns_per_s\n";
  for (const Change& change : changes_) {
    out += fmt::format("{}{},{},{:.0f},{},{},{:.0f}\n", csv_cells(change.row->cells),
                       change.after.count, change.after.total.count(), rates(change).after,
                       change.before.count, change.before.total.count(), rates(change).before);
  }
  return out;
}

std::string Comparison::json_lines() const {
  std::string out;
  for (const Change& change : changes_) {
    event::JsonWriter::Json object;
    event::JsonWriter writer(object, {});
    write_cells(writer, after_.sums().keys(), change.row->cells);
    writer.always("wait", change.after);
    object["ns_per_s"] = std::llround(rates(change).after);
    writer.always("baseline.wait", change.before);
    object["baseline"]["ns_per_s"] = std::llround(rates(change).before);
    out += object.dump() + '\n';
  }
  return out;
}

}  // namespace lockblame::view
