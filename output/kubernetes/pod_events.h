// Incidents as Kubernetes Events on the pod that is held up.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "output/event/event.h"

namespace lockblame::kubernetes {

struct PodEvent {
  std::string path;  // the Event's URL path on the API server
  std::string json;  // the whole Event, for a server-side apply
};

// Each incident is one Kubernetes Event. Each repeat of the incident raises the count in that
// Event's `series`, and replaces its message.
class PodEvents {
 public:
  // Tenants can read their own pods' Events. So an Event names a workload outside the pod's
  // namespace only if `names_other_namespaces` is set.
  explicit PodEvents(bool names_other_namespaces)
      : names_other_namespaces_(names_other_namespaces) {}

  // Gives nothing for an event that is no incident, or whose waiter is not in a pod.
  std::optional<PodEvent> next(const event::Event& event);

 private:
  struct EventSeries {
    event::Time first_told;
    int count = 0;
  };

  bool names_other_namespaces_;
  std::map<std::string, EventSeries> ongoing_;  // by the incident's id
};

}  // namespace lockblame::kubernetes
