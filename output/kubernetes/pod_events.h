// Incidents as Kubernetes Events on the pod that is held up.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "output/event/event.h"

namespace lockblame::kubernetes {

struct PodEvent {
  std::string path;  // of the Event in the API
  std::string json;  // the whole Event, for a server-side apply
};

// Each incident is one Event. Its repeats count up that Event's series, and renew its message.
class PodEvents {
 public:
  // A tenant reads its own pods' Events. So a workload outside the pod's namespace is named there
  // only with `names_other_namespaces`.
  explicit PodEvents(bool names_other_namespaces)
      : names_other_namespaces_(names_other_namespaces) {}

  // Gives nothing for an event that is no incident, or whose waiter is not in a pod.
  std::optional<PodEvent> next(const event::Event& event);

 private:
  struct Series {
    event::Time first_told;
    int count = 0;
  };

  bool names_other_namespaces_;
  std::map<std::string, Series> ongoing_;  // by the incident's id
};

}  // namespace lockblame::kubernetes
