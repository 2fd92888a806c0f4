#include "output/view/top/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "output/analysis/incident_list.h"
#include "output/event/message.h"
#include "output/event/units.h"
#include "output/view/terminal/row_grid.h"

namespace lockblame::view {
namespace {

constexpr std::size_t kBarWidth = 12;
constexpr std::size_t kNarrow = 60;

bool mentions(const event::Row& row, const std::string& text) {
  return std::ranges::any_of(analysis::default_keys(), [&](Key key) {
    return boost::icontains(cell(key, row, {}, Wording::kPlain).text, text);
  });
}

bool mentions(const event::LongWait& stall, const std::string& text) {
  return boost::icontains(event::describe(stall), text);
}

bool mentions(const event::Incident& incident, const std::string& text) {
  return boost::icontains(incident.finding.harm + ' ' + incident.finding.blame, text);
}

// The index of the first entry on the page that holds the cursor. Each page has `room` entries.
std::size_t page_start(std::size_t cursor, std::size_t entries, std::size_t room) {
  return cursor < entries ? cursor - cursor % room : 0;
}

Span bar(const Sum& row, event::Nanos total) {
  const double share =
      std::chrono::duration<double>(row.wait.total) / std::max(total, event::Nanos(1));
  const event::Relation relation = row.heaviest().relation;
  const bool is_foreign = is_another_workload(relation) || relation == event::Relation::kKernel;
  Span span{.style = is_foreign ? Style::kCulprit : Style::kFaint};
  for (long i = std::lround(share * kBarWidth); i > 0; --i) span.text += "■";
  return span;
}

// Shows the stall's sentence. If that takes too many lines, shows one short line for each party
// instead, since cutting the sentence could lose the culprit.
Lines stall_entry(const event::LongWait& stall, std::size_t width) {
  const Line bullet{{{"● ", Style::kAlarm}}};
  Lines lines = hang(bullet, {event::describe(stall)}, width);
  if (lines.size() <= (width < kNarrow ? 2 : 3)) return lines;
  lines = {bullet};
  for (const Detail::Side& side : detail_of(stall).sides) {
    const event::Party who = side.party.value_or(event::Party{});
    const bool is_first = lines.size() == 1;
    const std::string lead = is_first ? event::format_duration(stall.duration) + " "
                                      : "  " + boost::to_lower_copy(side.role) + " ";
    const std::string name = elide(analysis::name_of(who).text, width / 2);
    auto& spans = lines.back().spans;
    spans.insert(spans.end(), {{lead}, {name, side.style}, {' ' + std::string(word(who.state))}});
    lines.emplace_back();
  }
  lines.pop_back();
  return lines;
}

}  // namespace

Listing::Listing(const Recent& recent, std::vector<event::Incident> incidents,
                 const Controls& controls)
    : sort_(controls.sort),
      summary_(tabs().at(controls.tab).keys),
      incidents_(std::move(incidents)),
      stalls_(recent.ongoing()) {
  const auto is_hidden = [&controls](const auto& each) {
    return !controls.filter.empty() && !mentions(each, controls.filter);
  };
  for (const auto& [time, event, wanted] : recent.events()) {
    summary_.runs().add(*event);
    const auto* row = std::get_if<event::Row>(&event->body);
    if (wanted && row != nullptr && !is_hidden(*row)) summary_.add(*event);
  }
  std::erase_if(stalls_, is_hidden);
  std::erase_if(incidents_, is_hidden);
  std::ranges::stable_sort(incidents_, std::greater(), [](const event::Incident& each) {
    return std::pair(each.ongoing, analysis::severity_of(each));
  });
  rows_ = summary_.sums().ranked(sort_);
}

std::vector<Cell> Listing::identity(std::size_t index) const {
  // The empty cell keeps a stall's identity apart from any row's, since no row has an empty cell.
  if (index < stalls_.size()) return {{}, {stalls_[index].id}};
  return rows_.at(index - stalls_.size())->cells;
}

std::optional<std::size_t> Listing::find(const std::vector<Cell>& identity) const {
  for (std::size_t index = 0; index < size(); ++index) {
    if (this->identity(index) == identity) return index;
  }
  return std::nullopt;
}

Detail Listing::detail(std::size_t index) const {
  if (index < stalls_.size()) return detail_of(stalls_[index]);
  return detail_of(*rows_.at(index - stalls_.size()));
}

Lines Listing::lines(std::size_t cursor, Size size) const {
  Lines lines = stall_lines(cursor, size);
  append(lines, row_lines(cursor, {size.width, size.height - std::min(size.height, lines.size())}));
  return lines;
}

Lines Listing::stall_lines(std::size_t cursor, Size size) const {
  if (stalls_.empty()) return {};
  const std::size_t room = std::max<std::size_t>(size.height / 6, 1);
  const std::size_t first = page_start(cursor, stalls_.size(), room);
  const std::size_t end = std::min(first + room, stalls_.size());
  std::string title = "STUCK NOW";
  if (stalls_.size() > room) title += fmt::format("  {}-{} of {}", first + 1, end, stalls_.size());
  Lines lines{{{{title, Style::kAlarm}}}};
  for (std::size_t i = first; i < end; ++i) {
    Lines sentence = stall_entry(stalls_[i], size.width);
    for (Line& line : sentence) line.inverse = i == cursor;
    append(lines, std::move(sentence));
  }
  lines.emplace_back();
  return lines;
}

Lines Listing::row_lines(std::size_t cursor, Size size) const {
  if (rows_.empty() || size.height < 2) return {};
  // While the cursor is on a stall, this subtraction wraps round to a huge number, so no row is
  // highlighted.
  const std::size_t chosen = cursor - stalls_.size();
  const std::size_t first = page_start(chosen, rows_.size(), size.height - 1);
  const auto shown =
      std::span(rows_).subspan(first, std::min(size.height - 1, rows_.size() - first));
  Grid grid = row_grid(summary_.sums().keys(), shown, summary_.total().total, sort_);
  grid.columns.push_back({std::string(kBarWidth, ' '), false, 8});
  for (std::size_t i = 0; i < shown.size(); ++i) {
    grid.rows[i].push_back(bar(*shown[i], summary_.total().total));
  }
  Lines lines = lay_out(grid, size.width);
  if (chosen < rows_.size()) lines[chosen - first + 1].inverse = true;
  return lines;
}

}  // namespace lockblame::view
