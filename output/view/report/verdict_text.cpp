#include "output/view/report/verdict_text.h"

#include <fmt/format.h>

#include <cmath>

#include "output/event/json_writer.h"
#include "output/view/analysis_names.h"

namespace lockblame::view {
namespace {

void add_worst(event::JsonWriter& writer, const analysis::HostIncident& worst) {
  const event::Incident& incident = worst.incident;
  writer.optional("host", worst.host);
  writer.always("waiter", analysis::name_of(incident.waiter).text);
  // Leave out `culprit` if the waiter holds itself up. A script may act against the culprit, and
  // must not hit the victim.
  if (incident.culprit && key_of(incident.culprit->workload) != key_of(incident.waiter.workload))
    writer.always("culprit", analysis::name_of(*incident.culprit).text);
  if (incident.suspect) writer.always("suspect", analysis::name_of(*incident.suspect).text);
  writer.optional("what", what_of(incident.awaited));
  writer.always("began", incident.began);
  writer.always("duration_ns", incident.duration);
  writer.always("share", incident.share);
}

}  // namespace

Lines verdict_lines(const analysis::Verdict& verdict, std::size_t width) {
  Lines lines;
  const auto say = [&](const std::vector<std::string>& sentences, Style style) {
    for (const std::string& text : sentences)
      append(lines, wrap({text, lines.empty() ? Style::kStrong : style}, width));
  };
  say(verdict.sentences, Style::kPlain);
  say({verdict.when}, Style::kPlain);
  say(verdict.advice, Style::kPlain);
  if (!verdict.others.empty() || (verdict.worst && !verdict.caveats.empty())) lines.emplace_back();
  say(verdict.others, Style::kPlain);
  say(verdict.caveats, Style::kFaint);
  return lines;
}

std::string verdict_json(const analysis::Verdict& verdict) {
  std::vector<std::string> message;
  for (const auto* part : {&verdict.sentences, &verdict.advice, &verdict.others, &verdict.caveats})
    message.insert(message.end(), part->begin(), part->end());
  event::JsonWriter::Json object{{"significant", nullptr}};
  event::JsonWriter writer(object, {});
  writer.optional("significant", verdict.significant);
  writer.always("message", fmt::to_string(fmt::join(message, " ")));
  if (verdict.worst) add_worst(writer, *verdict.worst);
  const std::chrono::duration<double, std::micro> rate = verdict.waiting_per_second;
  writer.optional("ms_per_s", std::round(rate.count()) / 1000);
  writer.always("incidents", verdict.incidents);
  writer.always("watched_ns", verdict.watched);
  writer.always("blind_spots",
                std::vector<std::string>(verdict.blind_spots.begin(), verdict.blind_spots.end()));
  return object.dump() + '\n';
}

}  // namespace lockblame::view
