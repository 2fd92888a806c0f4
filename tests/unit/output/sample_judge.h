#pragma once

#include <algorithm>

#include "output/analysis/incident_list.h"
#include "output/analysis/judge/judge.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::samples {

// The last state of each incident in the events of one run, worst first.
inline std::vector<event::Incident> incidents_in(std::vector<event::Event> events) {
  std::map<std::string, event::Incident> by_id;
  analysis::Judge judge({[&by_id](event::Incident&& each) { by_id[each.id] = each; }});
  std::ranges::stable_sort(events, {}, &event::Event::steady_time);
  for (const event::Event& each : events) judge.add(std::make_shared<event::Event>(each));
  judge.finish();
  std::vector<event::Incident> found;
  found.reserve(by_id.size());
  for (const auto& [id, incident] : by_id) found.push_back(incident);
  std::ranges::sort(found, std::greater(), analysis::severity_of);
  return found;
}

// Like incidents_in(), for events that all have the same timestamp.
inline std::vector<event::Incident> judged(const std::vector<event::Body>& bodies) {
  std::vector<event::Event> events;
  std::ranges::transform(bodies, std::back_inserter(events), now);
  return incidents_in(events);
}

// Sums up each incident in a few words, such as "web rtnl_mutex backup": the waiter, what it waits
// for, and the culprit if there is one. A suspect is written with a question mark, as in "backup?".
inline std::vector<std::string> gists_of(const std::vector<event::Incident>& incidents) {
  std::vector<std::string> gists;
  for (const event::Incident& each : incidents) {
    std::string& gist = gists.emplace_back(each.waiter.workload.name + ' ' + what_of(each.awaited));
    if (each.culprit) gist += ' ' + each.culprit->workload.name;
    if (each.suspect) gist += ' ' + each.suspect->workload.name + '?';
  }
  return gists;
}

}  // namespace lockblame::samples
