#include "agent/metrics/incident_gauges.h"

#include <fmt/format.h>

#include "agent/metrics/counter.h"
#include "output/analysis/sums/keys.h"

namespace lockblame::agent {

namespace {

NamedLabels labels_of(const event::Incident& incident) {
  const event::Workload& waiter = incident.waiter.workload;
  return {{"waiter", waiter.name},
          {"waiter_namespace", waiter.k8s_namespace},
          {"waiter_pod", waiter.pod_name},
          {"what", what_of(incident.awaited)},
          {"culprit", incident.culprit ? incident.culprit->workload.name : ""},
          {"suspect", incident.suspect ? incident.suspect->workload.name : ""}};
}

// The label culprit_owner is left out when the culprit is the waiter itself, as when a workload
// hits its own limit. Such a workload is not harming a neighbour.
std::string info_labels_of(const event::Incident& incident) {
  NamedLabels labels = labels_of(incident);
  if (incident.culprit && key_of(incident.culprit->workload) != key_of(incident.waiter.workload)) {
    labels.emplace_back("culprit_owner",
                        cell(analysis::Key::kHolderOwner, analysis::waiting_of(incident)).text);
  }
  if (incident.deadlock) labels.emplace_back("deadlock", "true");
  return metric_labels(labels);
}

}  // namespace

std::string incident_gauges(const std::vector<event::Incident>& ongoing) {
  // Two workloads with the same name can give the same labels. Only the older incident is then
  // shown.
  std::map<std::string, const event::Incident*> by_labels;
  for (const event::Incident& each : ongoing) {
    const std::string labels = metric_labels(labels_of(each));
    const event::Incident*& oldest = by_labels[labels];
    if (oldest == nullptr || each.duration > oldest->duration) oldest = &each;
  }
  std::string ages = metric_header("lockblame_incident_seconds", "gauge",
                                   "How long each ongoing incident has lasted.");
  std::string shares = metric_header("lockblame_incident_share", "gauge",
                                     "The part of that time in which the waiter was held up.");
  std::string infos = metric_header("lockblame_incident_info", "gauge",
                                    "Whether it is a deadlock, and who owns its culprit.");
  for (const auto& [labels, incident] : by_labels) {
    ages += fmt::format("lockblame_incident_seconds{} {:.3f}\n", labels,
                        std::chrono::duration<double>(incident->duration).count());
    shares += fmt::format("lockblame_incident_share{} {}\n", labels, incident->share);
    infos += fmt::format("lockblame_incident_info{} 1\n", info_labels_of(*incident));
  }
  return ages + shares + infos;
}

}  // namespace lockblame::agent
