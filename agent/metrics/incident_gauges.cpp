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
  if (incident.culprit && !incident.is_its_own_culprit()) {
    labels.emplace_back("culprit_owner",
                        cell(analysis::Key::kHolderOwner, analysis::waiting_of(incident)).text);
  }
  if (incident.deadlock) labels.emplace_back("deadlock", "true");
  return metric_labels(labels);
}

}  // namespace

std::string incident_gauges(const std::vector<event::Incident>& ongoing) {
  // Two workloads with the same name can give the same labels. Prometheus allows each set of labels
  // only once, so only the older incident is then shown.
  std::map<std::string, const event::Incident*> by_labels;
  for (const event::Incident& each : ongoing) {
    const std::string labels = metric_labels(labels_of(each));
    const event::Incident*& oldest = by_labels[labels];
    if (oldest == nullptr || each.duration > oldest->duration) oldest = &each;
  }
  std::string ages = metric_header(metric::kIncidentSeconds);
  std::string shares = metric_header(metric::kIncidentShare);
  std::string infos = metric_header(metric::kIncidentInfo);
  for (const auto& [labels, incident] : by_labels) {
    ages += fmt::format("{}{} {:.3f}\n", metric::kIncidentSeconds.name, labels,
                        std::chrono::duration<double>(incident->duration).count());
    shares += fmt::format("{}{} {}\n", metric::kIncidentShare.name, labels, incident->share);
    infos += fmt::format("{}{} 1\n", metric::kIncidentInfo.name, info_labels_of(*incident));
  }
  return ages + shares + infos;
}

}  // namespace lockblame::agent
