#include "output/sink/journal_fields.h"

#include <fmt/format.h>

#include "output/event/json.h"
#include "output/event/text.h"

namespace lockblame::sink {
namespace {

// The values of MESSAGE_ID. `journalctl -x` looks them up in the catalogue in packaging/systemd.
constexpr auto kContentionId = "a3c1f1c374844511963faf8e51f07b55";
constexpr auto kStallId = "a86449851c754e8190b471d3eb7e160f";
constexpr auto kBlockingId = "5f0d6a1e9b3c4f27a8d14c7e62b9f3a0";
constexpr auto kHangId = "c72e48b1d5a64e0f9c3b7a15e8d2f461";
constexpr auto kPressureId = "3b8e0c7d41f5492a9d6e15a2c80f7b64";
constexpr auto kIncidentId = "7d1c9a40e6b2458f93a5c08e2f6d71b3";
constexpr auto kStatusId = "eea6ad06f3aa48f8883d2f7ca58f19cd";

using Fields = std::vector<std::string>;

void add(Fields& fields, const std::string& name, std::string_view value) {
  if (!value.empty()) fields.push_back(name + "=" + event::as_text(value));
}

void add_workload(Fields& fields, const std::string& prefix, const event::Workload& workload) {
  add(fields, prefix, workload.name);
  add(fields, prefix + "_CONTAINER",
      workload.container_name.empty() ? workload.k8s_container : workload.container_name);
  add(fields, prefix + "_POD", workload.pod_name);
  add(fields, prefix + "_NAMESPACE", workload.k8s_namespace);
  add(fields, prefix + "_OWNER", workload.owner_name);
  add(fields, prefix + "_UNIT", workload.unit);
}

// Returns the container id that the host's own Docker or the like would know. A container that was
// started inside another container, or in a user's session, has an id that its owner chose, and
// could imitate one of the host's containers. For those, return the outer container's id, or none.
std::string host_container_id(const event::Workload& workload) {
  if (!workload.outer_id.empty()) return workload.outer_id;
  const bool below_a_unit =
      !workload.unit.empty() &&
      ('/' + workload.name).find('/' + workload.unit + '/') != std::string::npos;
  return below_a_unit ? "" : workload.container_id;
}

// CONTAINER_ID is the short id, as in the runtimes' own entries. Never add CONTAINER_ID_FULL:
// `docker logs` and `podman logs` would then show the entry as the container's own output.
void add_waiter(Fields& fields, const event::Workload& waiter) {
  add(fields, "CONTAINER_ID", host_container_id(waiter).substr(0, 12));
  add(fields, "CONTAINER_NAME", waiter.container_name);
  add_workload(fields, "LOCKBLAME_WAITER", waiter);
}

void add_cause(Fields& fields, const event::Cause* cause) {
  if (cause == nullptr) return;
  add(fields, "LOCKBLAME_CAUSE", word(cause->kind));
  add(fields, "LOCKBLAME_DEVICE", cause->device);
}

// Adds the fields that contention, blocking, stall and hang events have in common.
void add_waiting(Fields& fields, const event::Waiting& waiting, event::Nanos time) {
  add(fields, "LOCKBLAME_RELATION", word(waiting.relation));
  add(fields, "LOCKBLAME_UNKNOWN_REASON", word(waiting.unknown_reason));
  add(fields, "LOCKBLAME_WAIT_NS", std::to_string(time.count()));
  if (const event::Lock* lock = waiting.lock()) add(fields, "LOCKBLAME_LOCK", lock->name);
  if (waiting.waiter) add_waiter(fields, waiting.waiter->workload);
  if (waiting.holder) add_workload(fields, "LOCKBLAME_HOLDER", waiting.holder->workload);
  if (waiting.suspect) add(fields, "LOCKBLAME_SUSPECT", waiting.suspect->workload.name);
}

void add_body(Fields& fields, const event::Row& row) {
  add(fields, "MESSAGE_ID", row.is_for_a_lock() ? kContentionId : kBlockingId);
  add_waiting(fields, row, row.wait.total);
  add_cause(fields, row.cause());
}

void add_body(Fields& fields, const event::LongWait& wait) {
  add(fields, "MESSAGE_ID", wait.is_hang() ? kHangId : kStallId);
  add_waiting(fields, wait, wait.duration);
  add_cause(fields, wait.any_cause());
  if (wait.root_cause) add(fields, "LOCKBLAME_ROOT_CAUSE", wait.root_cause->workload.name);
}

void add_body(Fields& fields, const event::Incident& incident) {
  add(fields, "MESSAGE_ID", kIncidentId);
  add(fields, "LOCKBLAME_INCIDENT", incident.id);
  add(fields, "LOCKBLAME_STATE", incident.ongoing ? "ongoing" : "ended");
  add(fields, "LOCKBLAME_DURATION_NS", std::to_string(incident.duration.count()));
  add(fields, "LOCKBLAME_SHARE", fmt::to_string(incident.share));
  add(fields, "LOCKBLAME_WHAT", event::what_of(incident.awaited));
  add(fields, "LOCKBLAME_ADVICE", incident.advice);
  if (const auto* lock = std::get_if<event::Lock>(&incident.awaited))
    add(fields, "LOCKBLAME_LOCK", lock->name);
  add_cause(fields, std::get_if<event::Cause>(&incident.awaited));
  add_waiter(fields, incident.waiter.workload);
  if (incident.culprit) add_workload(fields, "LOCKBLAME_CULPRIT", incident.culprit->workload);
  if (incident.suspect) add(fields, "LOCKBLAME_SUSPECT", incident.suspect->workload.name);
  for (const event::Party& link : incident.via) add(fields, "LOCKBLAME_VIA", link.workload.name);
}

void add_body(Fields& fields, const event::Pressure& pressure) {
  add(fields, "MESSAGE_ID", kPressureId);
  add_waiter(fields, pressure.waiter.workload);
}

void add_body(Fields& fields, const event::Status& /*status*/) {
  add(fields, "MESSAGE_ID", kStatusId);
}

}  // namespace

std::vector<std::string> journal_fields(const event::Event& event, bool json_message) {
  Fields fields{"SYSLOG_IDENTIFIER=lockblame", event.warning ? "PRIORITY=4" : "PRIORITY=6"};
  fields.push_back((json_message ? "MESSAGE=" : "LOCKBLAME_JSON=") + event::to_json(event));
  if (!json_message) add(fields, "MESSAGE", event.message);
  add(fields, "LOCKBLAME_TYPE", word(type_of(event.body)));
  std::visit([&](const auto& body) { add_body(fields, body); }, event.body);
  return fields;
}

}  // namespace lockblame::sink
