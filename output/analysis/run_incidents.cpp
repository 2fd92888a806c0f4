#include "output/analysis/run_incidents.h"

#include "output/analysis/sums/long_waits.h"

namespace lockblame::analysis {

RunIncidents::RunIncidents(IncidentReceiver receiver)
    : receiver_(std::move(receiver)),
      judge_(
          {.on_incident = [this](event::Incident&& incident) { take_judged(std::move(incident)); },
           .on_other_side =
               [this](event::Incident&& incident, const event::Party& victim) {
                 if (!recorded_.contains(incident.id)) receiver_(std::move(incident), &victim);
               },
           .wants_updates = false}) {}

void RunIncidents::add(const std::shared_ptr<const event::Event>& event) {
  latest_ = {event->steady_time(), event->timestamp};
  has_rows_ |= std::holds_alternative<event::Row>(event->body);
  if (const auto* incident = std::get_if<event::Incident>(&event->body)) {
    has_recorded_ = true;
    recorded_[incident->id] = {*incident, latest_.steady, !incident->ongoing};
    if (!incident->ongoing) receiver_(event::Incident(*incident), nullptr);
  }
  judge_.add(event);
  if (!std::holds_alternative<event::Status>(event->body)) return;
  std::erase_if(recorded_, [this](const auto& entry) {
    const Recorded& each = entry.second;
    const bool is_old = latest_.steady - each.last_heard > 2 * kLongestSilence;
    if (is_old && !each.is_handed_on) receiver_(event::Incident(each.incident), nullptr);
    return is_old;
  });
}

void RunIncidents::take_judged(event::Incident&& incident) {
  const event::WorkloadKey waiter = key_of(incident.waiter.workload);
  for (auto& [id, each] : recorded_) {
    event::Incident& recorded = each.incident;
    const bool is_same =
        id == incident.id || (key_of(recorded.waiter.workload) == waiter &&
                              key_of(recorded.awaited) == key_of(incident.awaited) &&
                              (recorded.ongoing || recorded.until >= incident.began));
    if (!is_same) continue;
    // The agent has reported this incident too. But it repeats an ongoing incident only once a
    // minute, so the one that was found here, from the other events, may have later figures.
    if (has_rows_ && incident.ongoing && recorded.ongoing && incident.id == id)
      recorded = std::move(incident);
    return;
  }
  // The agent did not report this incident. If the input has the agent's incidents but none of its
  // summed waits (rows), it was found from less evidence than the agent had, so it is dropped.
  if (has_rows_ || !has_recorded_) receiver_(std::move(incident), nullptr);
}

void RunIncidents::hand_on_recorded() {
  for (auto& [id, each] : recorded_) {
    if (each.is_handed_on) continue;
    if (latest_.steady - each.last_heard <= kLongestSilence) each.incident.until = latest_.wall;
    receiver_(std::move(each.incident), nullptr);
  }
  recorded_.clear();
}

void RunIncidents::finish() {
  judge_.advance(latest_.steady);
  judge_.finish();
  hand_on_recorded();
}

void RunIncidents::look_at(Nanos now) {
  judge_.advance(now);
  for (event::Incident& incident : judge_.ongoing()) take_judged(std::move(incident));
  hand_on_recorded();
}

}  // namespace lockblame::analysis
