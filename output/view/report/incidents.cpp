#include "output/view/report/incidents.h"

#include <fmt/format.h>

#include "output/analysis/verdict.h"
#include "output/event/json_writer.h"
#include "output/event/message.h"
#include "output/view/report/list.h"
#include "output/view/report/records.h"
#include "output/view/terminal/row_grid.h"

namespace lockblame::view {
namespace {

using analysis::HostIncident;
using analysis::IncidentSum;

std::string party_name(const std::optional<event::Party>& party) {
  return party ? analysis::name_of(*party).text : "";
}

std::vector<std::string> via_names(const event::Incident& incident) {
  std::vector<std::string> names;
  std::ranges::transform(incident.via, std::back_inserter(names), party_name);
  return names;
}

std::vector<std::pair<const char*, std::string>> incident_fields(const HostIncident& each) {
  const event::Incident& incident = each.incident;
  return {{"host", event::as_text(each.host)},
          {"waiter", party_name(incident.waiter)},
          {"what", what_name(incident)},
          {"culprit", party_name(incident.culprit)},
          {"suspect", party_name(incident.suspect)},
          {"began", event::format_time(incident.began)},
          {"state", incident.ongoing ? "ongoing" : "ended"},
          {"advice", event::as_text(incident.advice)},
          {"message", event::describe(incident)}};
}

std::string incident_json(const HostIncident& each) {
  event::JsonWriter::Json object;
  event::JsonWriter writer(object, {});
  for (const auto& [name, value] : incident_fields(each)) writer.optional(name, value);
  writer.optional("via", via_names(each.incident));
  writer.always("duration_ns", each.incident.duration);
  writer.always("share", each.incident.share);
  writer.optional("deadlock", each.incident.deadlock);
  return object.dump() + '\n';
}

std::string incident_csv_titles() {
  std::string line;
  for (const auto& [name, value] : incident_fields({})) line += fmt::format("{},", name);
  return line + "via,duration_ns,share,deadlock\n";
}

std::string incident_csv(const HostIncident& each) {
  const event::Incident& incident = each.incident;
  std::string line;
  for (const auto& [name, value] : incident_fields(each)) line += csv_field(value) + ',';
  return line + fmt::format("{},{},{},{}\n",
                            csv_field(fmt::to_string(fmt::join(via_names(incident), " > "))),
                            incident.duration.count(), incident.share, incident.deadlock);
}

std::string incident_folded(const HostIncident& each) {
  const event::Incident& incident = each.incident;
  std::vector<std::string> frames = via_names(incident);
  frames.insert(frames.begin(), {party_name(incident.waiter), what_name(incident)});
  frames.push_back(incident.culprit ? party_name(incident.culprit) : "(unknown)");
  std::ranges::transform(frames, frames.begin(), folded_frame);
  return fmt::format("{} {}\n", fmt::join(frames, ";"), analysis::time_held_up(incident).count());
}

std::vector<Span> incident_cells(const HostIncident& each, bool with_host) {
  const event::Incident& incident = each.incident;
  std::vector<Span> cells{
      {analysis::format_moment(incident.began)},
      {event::format_duration(incident.duration), Style::kStrong},
      {event::format_share(analysis::time_held_up(incident), incident.duration)},
      {party_name(incident.waiter), Style::kWaiter},
      {cell(Key::kLock, analysis::waiting_of(incident)).text, Style::kLock},
      culprit_cell(incident),
      {note_on(incident)}};
  if (with_host) cells.push_back({event::as_text(each.host)});
  return cells;
}

std::string incidents_for_people(const Grid& grid, const Summary& summary, std::string_view format,
                                 const Presentation& presentation) {
  return list_for_people({"incidents", grid, analysis::all_clear(summary).sentences},
                         summary.runs(), format, presentation);
}

std::string sum_record(const IncidentSum& sum, const std::vector<Key>& keys,
                       std::string_view format) {
  if (format == "csv") {
    return fmt::format("{}{},{},{},{}\n", csv_cells(sum.cells), sum.incidents, sum.hosts.size(),
                       sum.duration.count(), sum.held_up.count());
  }
  if (format == "folded") {
    std::string frames;
    for (const Cell& each : sum.cells) frames += folded_frame(each.text) + ';';
    frames.back() = ' ';
    return fmt::format("{}{}\n", frames, sum.held_up.count());
  }
  event::JsonWriter::Json object;
  event::JsonWriter writer(object, {});
  write_cells(writer, keys, sum.cells);
  writer.always("incidents", sum.incidents);
  writer.always("hosts", sum.hosts.size());
  writer.always("duration_ns", sum.duration);
  writer.always("held_up_ns", sum.held_up);
  return object.dump() + '\n';
}

}  // namespace

std::string what_name(const event::Incident& incident) {
  const std::string what = event::as_text(what_of(incident.awaited));
  return what.empty() ? cell(Key::kLock, analysis::waiting_of(incident)).text : what;
}

Span culprit_cell(const event::Incident& incident) {
  if (!incident.culprit) return {"-", Style::kFaint};
  if (incident.is_its_own_culprit()) return {"(itself)", Style::kFaint};
  return {party_name(incident.culprit), Style::kCulprit};
}

std::string note_on(const event::Incident& incident) {
  std::vector<std::string> notes;
  if (incident.deadlock) notes.emplace_back("deadlock");
  if (incident.ongoing) notes.emplace_back("not over");
  if (incident.suspect) notes.push_back("suspect: " + party_name(incident.suspect));
  if (!incident.via.empty())
    notes.push_back(fmt::format("via {}", fmt::join(via_names(incident), ", ")));
  if (incident.is_side_effect) notes.emplace_back("side effect");
  return fmt::to_string(fmt::join(notes, "; "));
}

void write_incidents(const analysis::IncidentList& incidents, const Summary& summary,
                     std::string_view format, const Presentation& presentation,
                     const std::function<void(std::string_view)>& write) {
  if (format == "csv") write(incident_csv_titles());
  if (format != "table" && format != "html") {
    const auto record = format == "csv"    ? incident_csv
                        : format == "json" ? incident_json
                                           : incident_folded;
    return incidents.for_each(presentation.top, [&](auto& each) { write(record(each)); });
  }
  const bool with_hosts = summary.runs().hosts().size() > 1;
  Grid grid{
      {{"BEGAN"}, {"LASTED", true}, {"STUCK", true}, {"WAITER"}, {"ON"}, {"CULPRIT"}, {"NOTE"}}};
  if (with_hosts) grid.columns.push_back({"HOST"});
  incidents.for_each(presentation.top,
                     [&](auto& each) { grid.rows.push_back(incident_cells(each, with_hosts)); });
  write(incidents_for_people(grid, summary, format, presentation));
}

std::string incident_sums(std::vector<IncidentSum> sums, const std::vector<Key>& keys,
                          const Summary& summary, std::string_view format,
                          const Presentation& presentation) {
  sums.resize(presentation.shown_of(sums.size()));
  if (format != "table" && format != "html") {
    std::string out =
        format == "csv" ? csv_titles(keys) + "incidents,hosts,duration_ns,held_up_ns\n" : "";
    for (const IncidentSum& sum : sums) out += sum_record(sum, keys, format);
    return out;
  }
  Grid grid{key_columns(keys)};
  grid.columns.insert(grid.columns.end(),
                      {{"INCIDENTS", true}, {"HOSTS", true}, {"LASTED", true}, {"STUCK", true}});
  for (const IncidentSum& sum : sums) {
    auto& cells = grid.rows.emplace_back(key_cells(keys, {.cells = sum.cells}));
    cells.insert(cells.end(), {{event::format_count(sum.incidents)},
                               {event::format_count(sum.hosts.size())},
                               {event::format_duration(sum.duration)},
                               {event::format_duration(sum.held_up), Style::kStrong}});
  }
  return incidents_for_people(grid, summary, format, presentation);
}

}  // namespace lockblame::view
