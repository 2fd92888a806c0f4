#include "output/view/report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "output/analysis/sums/caveats.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/party_text.h"
#include "output/view/report/verdict_text.h"
#include "output/view/terminal/row_grid.h"

namespace lockblame::view {
namespace {

Sum labelled_row(std::string label, std::size_t keys, const event::Wait& wait) {
  Sum row{.cells = std::vector<Cell>(keys), .wait = wait};
  row.cells.front() = {std::move(label), true};
  return row;
}

Sum remainder(std::span<const Sum* const> rows, std::size_t keys) {
  event::Wait sum;
  for (const Sum* row : rows) sum += row->wait;
  return labelled_row(fmt::format("({} more)", event::format_count(rows.size())), keys, sum);
}

Lines titled_stack(std::string_view role, const std::optional<event::Party>& party) {
  if (!party || party->stack.empty()) return {};
  Lines lines{{{{fmt::format("    {}: {}", role, task_of(*party))}}}};
  for (const std::string& frame : frames_of(party))
    lines.push_back({{{"        " + frame, Style::kFaint}}});
  return lines;
}

Lines row_lines(const Summary& summary, const Presentation& how) {
  const auto& keys = summary.sums().keys();
  std::vector<const Sum*> rows = summary.sums().ranked(how.sort);
  const std::size_t shown = how.shown_of(rows.size());
  const Sum rest = remainder(std::span(rows).subspan(shown), keys.size());
  const Sum total = labelled_row("Total", keys.size(), summary.total());
  summary.sums().order_by_time(std::span(rows).first(shown));
  if (shown < rows.size()) {
    rows.resize(shown);
    rows.push_back(&rest);
  }
  rows.push_back(&total);
  Grid grid = row_grid(keys, rows, summary.total().total, how.sort);
  for (Span& cell : grid.rows.back()) cell.style = Style::kStrong;
  const Lines laid_out = lay_out(grid, how.terminal.width);
  Lines lines{laid_out.front()};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lines.push_back(laid_out[i + 1]);
    if (how.waiter_stacks) append(lines, titled_stack("waiter", rows[i]->heaviest().waiter));
    if (how.holder_stacks) append(lines, titled_stack("holder", rows[i]->heaviest().holder));
  }
  return lines;
}

// Lists the holders that kept other workloads waiting for longest.
std::string holders_sentence(const Summary& summary) {
  constexpr std::size_t kMostListed = 5;
  std::vector<std::pair<std::string, event::Nanos>> ranked(summary.caused().begin(),
                                                           summary.caused().end());
  std::ranges::sort(ranked, std::greater(),
                    [](const auto& each) { return std::tie(each.second, each.first); });
  std::vector<std::string> parts;
  for (const auto& [name, time] : ranked | std::views::take(kMostListed))
    parts.push_back(fmt::format("{} {}", event::shorten(name, 200), event::format_duration(time)));
  return parts.empty() ? ""
                       : fmt::format("Kept other workloads waiting: {}.", fmt::join(parts, ", "));
}

std::string stalls_sentence(const analysis::LongWaitCount& stalls) {
  if (stalls.count == 0) return "";
  return fmt::format("{}, of up to {}; --stalls lists each.",
                     event::format_count(stalls.count, "stall"),
                     event::format_duration(stalls.longest));
}

}  // namespace

std::string table(const Summary& summary, const analysis::Verdict& verdict,
                  const Presentation& presentation) {
  Lines lines = verdict_lines(verdict, presentation.terminal.width);
  const auto say = [&](const std::string& text, Style style) {
    append(lines, wrap({text, style}, presentation.terminal.width));
  };
  lines.emplace_back();
  if (summary.total() != event::Wait{}) {
    append(lines, row_lines(summary, presentation));
    lines.emplace_back();
  }
  say(holders_sentence(summary), Style::kPlain);
  say(stalls_sentence(summary.long_waits()), Style::kPlain);
  say(scope_sentence(summary.runs().with_whole_windows()), Style::kFaint);
  for (const std::string& note : presentation.notes) say(note, Style::kWarning);
  say(closing_line(summary), warnings(summary.runs()).empty() ? Style::kFaint : Style::kWarning);
  return print(lines, presentation.terminal);
}

}  // namespace lockblame::view
