#include "output/view/page/page_findings.h"

#include <fmt/format.h>

#include "output/analysis/verdict.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/page/incident_chain.h"
#include "output/view/report/incidents.h"

namespace lockblame::view {
namespace {

constexpr std::size_t kMostIncidents = 5000;

std::vector<Texts::TextId> ids_of(const std::vector<std::string>& sentences, Texts& texts) {
  std::vector<Texts::TextId> ids;
  ids.reserve(sentences.size());
  for (const std::string& each : sentences) ids.push_back(texts.id_of(event::as_text(each)));
  return ids;
}

// Returns the id of the text that names the culprit's owner, such as its Deployment, or else the
// suspect's. Returns 0, the empty text, if the incident has neither.
Texts::TextId other_owner_of(const event::Incident& incident, PageData& data) {
  const auto& named = incident.culprit_or_suspect();
  return named ? data.id_of(cell(Key::kOwner, {.waiter = named})) : 0;
}

// An incident is written as an array, in the order of WrittenIncident in web/model/data.ts. With an
// object, the names of the fields would be half of the page's size.
nlohmann::json incident_on_page(const analysis::HostIncident& each, PageData& data) {
  const event::Incident& incident = each.incident;
  const event::Waiting waiting = analysis::waiting_of(incident);
  const auto id = [&](Key key) { return data.id_of(cell(key, waiting, {each.host})); };
  std::vector<Texts::TextId> holders{id(Key::kHolder)};
  for (const event::Party& link : incident.via)
    holders.push_back(data.id_of(analysis::name_of(link)));
  std::vector<std::int64_t> periods;
  for (const Period& period : analysis::periods_of(incident))
    periods.insert(periods.end(), {millis(period.from), millis(period.to)});
  nlohmann::json chain = nlohmann::json::array();
  for (const auto& [kind, role, name, detail] : chain_of(incident))
    chain.push_back(ids_of({kind, role, name, detail}, data.texts));
  const Span culprit = culprit_cell(incident);
  const std::string_view other_side = incident.culprit   ? "culprit"
                                      : incident.suspect ? "suspect"
                                                         : "";
  return nlohmann::json::array(
      {nlohmann::json::array({id(Key::kHost), id(Key::kWaiter), id(Key::kLock),
                              data.texts.id_of(what_name(incident)), id(Key::kOwner),
                              other_owner_of(incident, data), data.texts.id_of(other_side),
                              data.id_of({culprit.text, culprit.style != Style::kCulprit}),
                              data.texts.id_of(note_on(incident)), data.texts.id_of(each.victim)}),
       holders, periods, incident.duration.count(), analysis::time_held_up(incident).count(),
       ids_of(analysis::sentences_of(incident), data.texts),
       ids_of(analysis::advice_of(incident), data.texts), chain});
}

}  // namespace

void write_findings(PageData& data, const Summary& summary, const analysis::IncidentList& incidents,
                    HolderAliases& aliases) {
  const analysis::Verdict verdict = verdict_on(summary, incidents);
  data.fields["verdict"] = {{"sentences", verdict.sentences}, {"caveats", verdict.caveats}};
  data.fields["wordsForNoIncident"] = {{"noIncident", analysis::kNoIncident},
                                       {"whatCounts", analysis::kWhatCountsAsAnIncident},
                                       {"neverSeen", analysis::kNeverSeen},
                                       {"nothingWatched", analysis::kNothingWatched}};
  std::vector<std::string>& listed = data.lists["incidents"];
  bool has_all = true;
  incidents.for_each_with_other_sides(kMostIncidents + 1, [&](const auto& each) {
    has_all = listed.size() < kMostIncidents;
    if (!has_all) return;
    listed.push_back(incident_on_page(each, data).dump());
    if (each.incident.culprit) aliases.add(*each.incident.culprit);
    for (const event::Party& link : each.incident.via) aliases.add(link);
  });
  data.fields["incidentCount"] = verdict.incidents;
  data.fields["hasAllIncidents"] = has_all;
  if (has_all) return;
  data.merged.push_back(fmt::format(
      "Of {}, the page has only the worst, at most {}. `lockblame report --incidents` lists them "
      "all.",
      event::format_count(verdict.incidents, "incident"), event::format_count(kMostIncidents)));
}

}  // namespace lockblame::view
