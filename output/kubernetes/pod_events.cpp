#include "output/kubernetes/pod_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::kubernetes {
namespace {

// These are the API server's limits.
constexpr std::size_t kLongestMessage = 1024;
constexpr std::size_t kLongestInstance = 128;
constexpr std::size_t kLongestObjectName = 253;

// The names of pods and namespaces come from files on the node and go into a URL, so they are
// checked first.
bool is_an_object_name(std::string_view name) {
  return !name.empty() && name.front() != '.' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == name.npos;
}

std::string event_name(std::string pod, const std::string& incident_id) {
  pod.resize(std::min(pod.size(), kLongestObjectName - incident_id.size() - 1));
  return pod.substr(0, pod.find_last_not_of("-.") + 1) + '.' + incident_id;
}

// The Kubernetes API requires exactly six decimals in these times of an Event.
std::string with_microseconds(event::Time time) {
  std::string text = event::format_time(time);
  return text.insert(text.size() - 1, "000");
}

bool is_in_the_waiters_namespace(const event::Party& party, const event::Incident& incident) {
  return party.workload.k8s_namespace == incident.waiter.workload.k8s_namespace;
}

// Whether the incident's usual message is safe to show to tenants in the waiter's namespace. It is
// safe only if every workload in it is known to be inside that namespace. If there is no culprit or
// suspect, it can still name a neighbour as the holder, as when two workloads hold each other up.
bool stays_within_its_namespace(const event::Incident& incident) {
  const auto is_inside = [&](const event::Party& party) {
    return is_in_the_waiters_namespace(party, incident);
  };
  const auto& named = incident.culprit_or_suspect();
  if (!std::ranges::all_of(incident.via, is_inside)) return false;
  return named ? is_inside(*named) : incident.relation != event::Relation::kNeighbour;
}

// A message that names no workload outside the waiter's namespace. It also leaves out which file or
// process the lock belongs to, since that can be a neighbour's.
std::string message_without_neighbours(const event::Incident& incident) {
  const auto* cause = std::get_if<event::Cause>(&incident.awaited);
  const std::string lock = what_of(incident.awaited);
  const auto& named = incident.culprit_or_suspect();
  const bool is_inside = named && is_in_the_waiters_namespace(*named, incident);
  const std::string who =
      named ? fmt::format("The {} is {}.", incident.culprit ? "culprit" : "suspect",
                          is_inside ? name_in_words(*named) : "a workload outside this namespace")
            : "No culprit is proved, but a workload outside this namespace may be involved.";
  return fmt::format(
      "{} {} stuck {:.0f}% of the time for {}, waiting for {}. {}{} The cluster's operator can "
      "learn more with: kubectl lockblame -n {} {}",
      name_in_words(incident.waiter), incident.ongoing ? "has been" : "was", 100 * incident.share,
      event::format_duration(incident.duration),
      cause != nullptr ? cause_in_words(*cause)
      : lock.empty()   ? "a lock in the kernel"
                       : "the kernel's lock " + lock,
      incident.deadlock ? "This is a deadlock. " : "", who, incident.waiter.workload.k8s_namespace,
      incident.waiter.workload.pod_name);
}

nlohmann::json reference_to(const event::Workload& waiter) {
  nlohmann::json pod{{"apiVersion", "v1"},
                     {"kind", "Pod"},
                     {"namespace", waiter.k8s_namespace},
                     {"name", waiter.pod_name},
                     {"uid", event::as_text(waiter.pod_uid)}};
  if (is_an_object_name(waiter.k8s_container))
    pod["fieldPath"] = fmt::format("spec.containers{{{}}}", waiter.k8s_container);
  return pod;
}

}  // namespace

// This uses the Event type of the core v1 API, because events.k8s.io does not allow a message to be
// changed later. An Event that is created through one API also appears in the other.
std::optional<PodEvent> PodEvents::next(const event::Event& event) {
  const auto* incident = std::get_if<event::Incident>(&event.body);
  if (incident == nullptr) return std::nullopt;
  const event::Workload& waiter = incident->waiter.workload;
  if (!is_an_object_name(waiter.k8s_namespace) || !is_an_object_name(waiter.pod_name))
    return std::nullopt;
  const auto known = ongoing_.try_emplace(incident->id, EventSeries{event.timestamp}).first;
  const EventSeries series{known->second.first_told, ++known->second.count};
  if (!incident->ongoing) ongoing_.erase(known);

  const std::string message = names_other_namespaces_ || stays_within_its_namespace(*incident)
                                  ? event::describe(event.body)
                                  : message_without_neighbours(*incident);
  const std::string name = event_name(waiter.pod_name, incident->id);
  nlohmann::json written{
      {"apiVersion", "v1"},
      {"kind", "Event"},
      {"metadata", {{"name", name}, {"namespace", waiter.k8s_namespace}}},
      {"involvedObject", reference_to(waiter)},
      {"type", "Warning"},
      {"reason", incident->deadlock ? "Deadlock" : "HeldUp"},
      {"action", "Waiting"},
      {"message", event::shorten(event::as_text(message), kLongestMessage)},
      {"eventTime", with_microseconds(series.first_told)},
      {"reportingComponent", "lockblame"},
      {"reportingInstance", event::shorten(event::as_text(event.host_name), kLongestInstance)}};
  if (series.count > 1) {
    written["series"] = {{"count", series.count},
                         {"lastObservedTime", with_microseconds(event.timestamp)}};
  }
  return PodEvent{fmt::format("/api/v1/namespaces/{}/events/{}", waiter.k8s_namespace, name),
                  written.dump()};
}

}  // namespace lockblame::kubernetes
