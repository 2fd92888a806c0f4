#include "output/view/page/page_findings.h"

#include <fmt/format.h>

#include "output/analysis/verdict.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

constexpr std::size_t kMostIncidents = 2000;

nlohmann::json incident_on_page(const analysis::HostIncident& each, Texts& texts) {
  const event::Incident& incident = each.incident;
  const event::Waiting waiting = analysis::waiting_of(incident);
  const auto id = [&](Key key) { return texts.id_of(cell(key, waiting, {each.host}).text); };
  std::vector<Texts::Id> holders{id(Key::kHolder)};
  for (const event::Party& link : incident.via)
    holders.push_back(texts.id_of(analysis::name_of(link).text));
  const event::Finding& finding = incident.finding;
  return {{"host", id(Key::kHost)},
          {"waiter", id(Key::kWaiter)},
          {"on", id(Key::kLock)},
          {"holders", holders},
          {"from", incident.began.time_since_epoch().count()},
          {"to", incident.until.time_since_epoch().count()},
          {"sentences", {texts.id_of(finding.harm), texts.id_of(finding.blame)}},
          {"advice", {texts.id_of(finding.likely_cause), texts.id_of(finding.what_to_do)}}};
}

}  // namespace

void write_findings(PageData& data, const Summary& summary,
                    const analysis::IncidentList& incidents) {
  analysis::Verdict verdict = verdict_on(summary, incidents);
  if (!verdict.when.empty()) verdict.sentences.push_back(verdict.when);
  verdict.others.insert(verdict.others.end(), verdict.caveats.begin(), verdict.caveats.end());
  data.fields["verdict"] = {
      {"sentences", verdict.sentences}, {"advice", verdict.advice}, {"others", verdict.others}};
  std::vector<std::string>& listed = data.lists["incidents"];
  incidents.for_each(kMostIncidents, [&](const auto& each) {
    listed.push_back(incident_on_page(each, data.texts).dump());
  });
  data.fields["incidentCount"] = verdict.incidents;
  if (verdict.incidents <= kMostIncidents) return;
  data.merged.push_back(fmt::format(
      "Of {}, the page has the {} worst. `lockblame report --incidents` lists them all.",
      event::format_count(verdict.incidents, "incident"), event::format_count(kMostIncidents)));
}

}  // namespace lockblame::view
