#include "agent/metrics/incident_gauges.h"

#include <fmt/format.h>

#include "agent/metrics/counter.h"

namespace lockblame::agent {

std::string incident_gauges(const std::vector<event::Incident>& ongoing) {
  // Two workloads with one name have the same labels, and the older incident stands for both.
  std::map<std::string, const event::Incident*> by_labels;
  for (const event::Incident& each : ongoing) {
    const event::Workload& waiter = each.waiter.workload;
    const std::string labels =
        metric_labels({{"waiter", waiter.name},
                       {"waiter_namespace", waiter.k8s_namespace},
                       {"waiter_pod", waiter.pod_name},
                       {"what", what_of(each.awaited)},
                       {"culprit", each.culprit ? each.culprit->workload.name : ""},
                       {"suspect", each.suspect ? each.suspect->workload.name : ""}});
    const event::Incident*& oldest = by_labels[labels];
    if (oldest == nullptr || each.duration > oldest->duration) oldest = &each;
  }
  std::string ages = metric_header("lockblame_incident_seconds", "gauge",
                                   "How long each ongoing incident has lasted.");
  std::string shares = metric_header("lockblame_incident_share", "gauge",
                                     "The part of that time in which the waiter was held up.");
  for (const auto& [labels, incident] : by_labels) {
    ages += fmt::format("lockblame_incident_seconds{} {:.3f}\n", labels,
                        std::chrono::duration<double>(incident->duration).count());
    shares += fmt::format("lockblame_incident_share{} {}\n", labels, incident->share);
  }
  return ages + shares;
}

}  // namespace lockblame::agent
