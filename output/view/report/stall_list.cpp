#include "output/view/report/stall_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "output/event/json_writer.h"
#include "output/event/units.h"
#include "output/view/report/records.h"
#include "output/view/summary/caveats.h"
#include "output/view/terminal/grid.h"

namespace lockblame::view {
namespace {

using StallLines = std::vector<StallLine>;

std::string stall_state(const StallLine& line) {
  return line.ongoing ? "ongoing" : "ended";
}

std::vector<std::pair<const char*, std::string>> text_fields(const StallLine& line) {
  return {{"start", event::format_time(line.start)},
          {"type", line.hang ? "hang" : "stall"},
          {"state", stall_state(line)},
          {"host", line.host},
          {"waiter", line.waiter},
          {"what", line.what},
          {"holder", line.holder},
          {"root_cause", line.root_cause},
          {"suspect", line.suspect},
          {"message", line.message}};
}

std::string stalls_as_csv(const StallLines& lines) {
  std::string out;
  for (const auto& [name, value] : text_fields({})) out += fmt::format("{},", name);
  out += "duration_ns,waiters,deadlock\n";
  for (const StallLine& line : lines) {
    for (const auto& [name, value] : text_fields(line)) out += csv_field(value) + ',';
    out += fmt::format("{},{},{}\n", line.duration.count(), line.waiters, line.deadlock);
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
    out += object.dump() + '\n';
  }
  return out;
}

std::string stalls_folded(const StallLines& lines) {
  std::string out;
  for (const StallLine& line : lines) {
    out += fmt::format("{};{};{} {}\n", folded_frame(line.waiter), folded_frame(line.what),
                       line.holder.empty() ? kUnknown : folded_frame(line.holder),
                       line.duration.count());
  }
  return out;
}

Grid stall_grid(const StallLines& lines, bool with_hosts) {
  Grid grid{
      {{"BEGAN"}, {"LASTED", true}, {"WAITER"}, {"ON"}, {"HOLDER"}, {"NOTE"}, {"TASKS", true, 2}}};
  if (with_hosts) grid.columns.push_back({"HOST"});
  for (const StallLine& line : lines) {
    std::vector<std::string> notes;
    if (line.deadlock) notes.emplace_back("deadlock");
    if (line.ongoing) notes.emplace_back("not over");
    if (!line.root_cause.empty()) notes.push_back("root cause: " + line.root_cause);
    if (!line.suspect.empty()) notes.push_back("suspect: " + line.suspect);
    auto& cells = grid.rows.emplace_back(
        std::vector<Span>{{format_moment(line.start)},
                          {event::format_duration(line.duration), Style::kStrong},
                          {line.waiter, Style::kWaiter},
                          {line.what, Style::kLock},
                          {line.holder.empty() ? "-" : line.holder, Style::kCulprit},
                          {fmt::to_string(fmt::join(notes, "; "))},
                          {event::format_count(std::max(line.waiters, 1U))}});
    if (with_hosts) cells.push_back({line.host});
  }
  return grid;
}

std::string stalls_as_html(const std::string& table) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>lockblame: stalls and "
      "hangs</title>\n<pre>{}</pre>\n",
      boost::replace_all_copy(boost::replace_all_copy(table, "&", "&amp;"), "<", "&lt;"));
}

}  // namespace

std::string stall_list(const Summary& summary, std::string_view format,
                       const Presentation& presentation) {
  StallLines lines = summary.stalls().all();
  std::ranges::sort(lines, std::greater(), &StallLine::duration);
  lines.resize(presentation.shown_of(lines.size()));
  std::ranges::sort(lines, {}, [](const auto& line) { return std::tie(line.start, line.message); });
  if (format == "csv") return stalls_as_csv(lines);
  if (format == "json") return stalls_as_json(lines);
  if (format == "folded") return stalls_folded(lines);

  const Terminal terminal = format == "html" ? Terminal() : presentation.terminal;
  Lines table = lay_out(stall_grid(lines, summary.runs().hosts().size() > 1), terminal.width);
  if (lines.empty()) table = wrap({"No stall or hang was reported."}, terminal.width);
  table.emplace_back();
  append(table, wrap({scope_sentence(summary.runs()), Style::kFaint}, terminal.width));
  for (const auto& sentences : {presentation.notes, warnings(summary.runs())}) {
    for (const std::string& each : sentences)
      append(table, wrap({each, Style::kWarning}, terminal.width));
  }
  return format == "html" ? stalls_as_html(print(table, terminal)) : print(table, terminal);
}

}  // namespace lockblame::view
