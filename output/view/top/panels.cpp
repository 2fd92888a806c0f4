#include "output/view/top/panels.h"

#include <fmt/format.h>

#include <array>
#include <span>

#include "output/analysis/sums/caveats.h"
#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/party_text.h"

namespace lockblame::view {
namespace {

constexpr std::size_t kNarrowestSide = 38;

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kKeys{{
    {"↑ ↓", "Choose a stall or a row. Also j, k, PgUp, PgDn, Home and End"},
    {"Enter", "Open it: the waiter's stack beside the holder's"},
    {"1-5", "Rank by blame, waiter, lock, holder or caller. Also Tab, ← and →"},
    {"s", "Sort by total, count, average, longest or shortest wait"},
    {"/", "Show only what has this text in its waiter, lock or holder"},
    {"Esc", "Go back, or clear the filter"},
    {"p", "Pause the screen; events are still collected. Also Space"},
    {"[ ]", "In saved events, go back or on by 10 s. { and } go by ten minutes"},
    {"n N", "In saved events, go to the next or the previous stall"},
    {"?", "This help"},
    {"q", "Quit"},
}};

constexpr std::array<std::string_view, 5> kGlossary{
    "Times are thread time over the last minute: ten tasks stuck for a second make ten seconds. A "
    "wait that is not for a lock has its [cause] in the lock's place.",
    "A holder is named only on evidence; otherwise the reason stands in its place. (folded) sums "
    "rows that were "
    "too small to name.",
    "HOLDS and LONGEST are the holder's: one long hold and a million short ones have different "
    "cures.",
    "A row's process and stacks are those of its heaviest wait.", analysis::kNeverSeen};

Lines side_lines(const Detail::Side& side, std::size_t width) {
  if (!side.party) return {{{{side.role + " ", Style::kStrong}, {"not known", Style::kFaint}}}};
  const event::Party& party = *side.party;
  const std::size_t room = width - std::min(width, side.role.size() + 1);
  Lines lines{{{{side.role + " ", Style::kStrong},
                {elide(analysis::name_of(party).text, room), side.style}}}};
  const std::array<std::pair<const char*, std::string>, 7> facts{
      {{"cgroup", party.workload.cgroup_path},
       {"image", party.workload.image},
       {"process", process_of(party)},
       {"command", party.process ? party.process->command_line : ""},
       {"syscall", party.syscall},
       {"state", std::string(word(party.state))},
       {"evidence", std::string(word(party.evidence))}}};
  for (const auto& [label, value] : facts) {
    if (value.empty()) continue;
    const std::string text = elide(event::as_text(value), std::max<std::size_t>(width, 20) - 9);
    lines.push_back({{{fmt::format("{:<9}", label), Style::kFaint}, {text}}});
  }
  return lines;
}

Lines stack_lines(const std::optional<event::Party>& party) {
  Lines lines;
  if (!party) return lines;
  for (const std::string& frame : frames_of(party)) {
    const bool is_caller = event::function_of(frame) == party->caller;
    lines.push_back({{{"  " + frame, is_caller ? Style::kLock : Style::kPlain}}});
  }
  for (const std::string& frame : party->user_stack)
    lines.push_back({{{"  " + event::as_text(frame), Style::kWaiter}}});
  if (lines.empty()) lines.push_back({{{"  no stack", Style::kFaint}}});
  return lines;
}

Lines side_by_side(const std::vector<Lines>& columns, std::size_t width) {
  Lines lines;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    lines.resize(std::max(lines.size(), columns[column].size()));
    for (std::size_t i = 0; i < columns[column].size(); ++i) {
      lines[i].spans.push_back({std::string(column * width - width_of(lines[i]), ' ')});
      std::ranges::move(clip(columns[column][i], width - 1).spans,
                        std::back_inserter(lines[i].spans));
    }
  }
  return lines;
}

Lines sides_lines(std::span<const Detail::Side> sides, std::size_t width) {
  const std::size_t each = width / sides.size();
  std::vector<Lines> facts;
  std::vector<Lines> stacks;
  for (const Detail::Side& side : sides) {
    facts.push_back(side_lines(side, each - 2));
    stacks.push_back(stack_lines(side.party));
  }
  Lines lines(1);
  append(lines, side_by_side(facts, each));
  lines.emplace_back();
  append(lines, side_by_side(stacks, each));
  return lines;
}

}  // namespace

Detail detail_of(const Sum& row) {
  const event::Row heaviest = row.heaviest();
  const event::Wait& wait = row.wait;
  std::string numbers = event::format_duration(wait.total) + " of waiting";
  if (const auto lengths = analysis::lengths_within(wait)) {
    numbers += fmt::format(", in {} of up to {}", event::format_count(wait.count, "wait"),
                           event::format_duration(lengths->max));
  }
  if (row.hold != event::Hold{}) {
    numbers +=
        fmt::format(". Held for {}, up to {} at a time", event::format_duration(row.hold.total),
                    event::format_duration(row.hold.max));
  }
  if (const event::Lock* lock = heaviest.lock()) {
    numbers += ". Lock: " + lock->kind + (lock->instance.empty() ? "" : " of " + lock->instance);
  }
  if (const event::Cause* cause = heaviest.cause()) numbers += ", for " + cause_in_words(*cause);
  std::string title;
  for (const Cell& each : row.cells) title += (title.empty() ? "" : "  ·  ") + each.text;
  return {
      {title, event::as_text(numbers) + ". Its heaviest wait:"},
      {{"WAITER", Style::kWaiter, heaviest.waiter}, {"HOLDER", Style::kCulprit, heaviest.holder}}};
}

Detail detail_of(const event::LongWait& stall) {
  Detail detail{{event::describe(stall)}, {{"WAITER", Style::kWaiter, stall.waiter}}};
  if (stall.suspect && !stall.holder) {
    detail.sides.push_back({"SUSPECT", Style::kWarning, stall.suspect});
  } else {
    detail.sides.push_back({"HOLDER", Style::kCulprit, stall.holder});
  }
  if (stall.root_cause) detail.sides.push_back({"ROOT CAUSE", Style::kCulprit, stall.root_cause});
  if (stall.root_suspect) detail.sides.push_back({"SUSPECT", Style::kWarning, stall.root_suspect});
  return detail;
}

Lines detail_lines(const Detail& detail, std::size_t width) {
  Lines lines;
  for (const std::string& sentence : detail.sentences) {
    append(lines, wrap({sentence, lines.empty() ? Style::kStrong : Style::kPlain}, width));
  }
  const std::size_t abreast = std::max<std::size_t>(width / kNarrowestSide, 1);
  for (std::span rest(detail.sides); !rest.empty();) {
    const std::size_t count = std::min(abreast, rest.size());
    append(lines, sides_lines(rest.first(count), width));
    rest = rest.subspan(count);
  }
  return lines;
}

Lines help_lines(std::size_t width) {
  Lines lines;
  for (const auto& [keys, action] : kKeys) {
    append(lines,
           hang({{{fmt::format("{:<8}", keys), Style::kStrong}}}, {std::string(action)}, width));
  }
  lines.emplace_back();
  for (const auto text : kGlossary) append(lines, wrap({std::string(text), Style::kFaint}, width));
  return lines;
}

}  // namespace lockblame::view
