#include "output/view/report/stall_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "output/analysis/sums/caveats.h"
#include "output/event/json_writer.h"
#include "output/event/message.h"
#include "output/event/units.h"
#include "output/view/party_text.h"
#include "output/view/report/list.h"
#include "output/view/report/records.h"

namespace lockblame::view {
namespace {

using StallLines = std::vector<StallLine>;

std::string stall_state(const StallLine& line) {
  return line.ongoing ? "ongoing" : "ended";
}

std::vector<std::pair<const char*, std::string>> text_fields(const StallLine& line) {
  return {{"start", event::format_time(line.start)},
          {"type", std::string(word(line.type))},
          {"state", stall_state(line)},
          {"host", line.host},
          {"waiter", line.waiter},
          {"what", line.what},
          {"holder", line.holder},
          {"root_cause", line.root_cause},
          {"suspect", line.suspect},
          {"message", line.message}};
}

std::string stalls_as_csv(const StallLines& lines, const Presentation& how) {
  std::string out;
  for (const auto& [name, value] : text_fields({})) out += fmt::format("{},", name);
  out += fmt::format("duration_ns,waiters,deadlock{}{}\n", how.waiter_stacks ? ",waiter_stack" : "",
                     how.holder_stacks ? ",holder_stack" : "");
  for (const StallLine& line : lines) {
    for (const auto& [name, value] : text_fields(line)) out += csv_field(value) + ',';
    out += fmt::format("{},{},{}", line.duration.count(), line.waiters, line.deadlock);
    if (how.waiter_stacks) out += ',' + csv_stack(line.waiter_stack);
    if (how.holder_stacks) out += ',' + csv_stack(line.holder_stack);
    out += '\n';
  }
  return out;
}

std::string stalls_as_json(const StallLines& lines) {
  std::string out;
  for (const StallLine& line : lines) {
    event::JsonWriter::Json object;
    event::JsonWriter writer(object, {});
    for (const auto& [name, value] : text_fields(line)) writer.optional(name, value);
    writer.always("duration_ns", line.duration);
    writer.always("waiters", line.waiters);
    writer.always("deadlock", line.deadlock);
    writer.stack("waiter_stack", line.waiter_stack);
    writer.stack("holder_stack", line.holder_stack);
    out += object.dump() + '\n';
  }
  return out;
}

std::string stalls_folded(const StallLines& lines) {
  std::string out;
  for (const StallLine& line : lines) {
    out += fmt::format("{};{};{} {}\n", folded_frame(line.waiter), folded_frame(line.what),
                       line.holder.empty() ? "(unknown)" : folded_frame(line.holder),
                       line.duration.count());
  }
  return out;
}

Grid stall_grid(const StallLines& lines, bool with_hosts) {
  Grid grid{
      {{"BEGAN"}, {"LASTED", true}, {"WAITER"}, {"ON"}, {"HOLDER"}, {"NOTE"}, {"TASKS", true, 2}}};
  if (with_hosts) grid.columns.push_back({"HOST"});
  for (const StallLine& line : lines) {
    auto& cells = grid.rows.emplace_back(
        std::vector<Span>{{analysis::format_moment(line.start)},
                          {event::format_duration(line.duration), Style::kStrong},
                          {line.waiter, Style::kWaiter},
                          {line.what, Style::kLock},
                          {line.holder.empty() ? "-" : line.holder, Style::kCulprit},
                          {note_on(line)},
                          {event::format_count(std::max(line.waiters, 1U))}});
    if (with_hosts) cells.push_back({line.host});
  }
  return grid;
}

}  // namespace

std::string note_on(const StallLine& line) {
  std::vector<std::string> notes;
  if (line.deadlock) notes.emplace_back("deadlock");
  if (line.ongoing) notes.emplace_back("not over");
  if (!line.root_cause.empty()) notes.push_back("root cause: " + line.root_cause);
  if (!line.suspect.empty()) notes.push_back("suspect: " + line.suspect);
  return fmt::to_string(fmt::join(notes, "; "));
}

StallLine line_of(const analysis::WholeWait& whole, const Presentation& presentation) {
  const event::LongWait& wait = whole.wait;
  const auto name = [](const auto& party) { return party ? analysis::name_of(*party).text : ""; };
  StallLine line{whole.began,
                 wait.duration,
                 wait.waiters,
                 wait.is_hang() ? event::Type::kHang : event::Type::kStall,
                 wait.ongoing,
                 wait.deadlock,
                 event::as_text(whole.host),
                 name(wait.waiter),
                 cell(Key::kLock, wait).text,
                 name(wait.holder),
                 name(wait.root_cause),
                 name(wait.suspect),
                 event::describe(wait)};
  if (presentation.waiter_stacks) line.waiter_stack = frames_of(wait.waiter);
  if (presentation.holder_stacks) line.holder_stack = frames_of(wait.holder);
  return line;
}

std::string stall_list(std::vector<StallLine> lines, const Runs& runs, std::string_view format,
                       const Presentation& presentation) {
  std::ranges::sort(lines, std::greater(), [](const auto& line) {
    return std::tie(line.duration, line.start, line.host, line.message);
  });
  lines.resize(presentation.shown_of(lines.size()));
  std::ranges::sort(lines, {},
                    [](const auto& line) { return std::tie(line.start, line.host, line.message); });
  if (format == "csv") return stalls_as_csv(lines, presentation);
  if (format == "json") return stalls_as_json(lines);
  if (format == "folded") return stalls_folded(lines);

  const Grid grid = stall_grid(lines, runs.hosts().size() > 1);
  return list_for_people({"stalls and hangs", grid, {"No stall or hang was reported."}}, runs,
                         format, presentation);
}

}  // namespace lockblame::view
