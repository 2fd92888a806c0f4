#include "output/sink/journal_fields.h"

#include "output/event/json.h"
#include "output/event/text.h"

namespace lockblame::sink {
namespace {

// The catalog in packaging/systemd explains these to `journalctl -x`.
constexpr auto kContentionId = "a3c1f1c374844511963faf8e51f07b55";
constexpr auto kStallId = "a86449851c754e8190b471d3eb7e160f";
constexpr auto kBlockingId = "5f0d6a1e9b3c4f27a8d14c7e62b9f3a0";
constexpr auto kHangId = "c72e48b1d5a64e0f9c3b7a15e8d2f461";
constexpr auto kPressureId = "3b8e0c7d41f5492a9d6e15a2c80f7b64";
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

// A container that a container or a user's session made below itself chose its own id, which must
// not pass for one of the host's.
std::string host_container_id(const event::Workload& workload) {
  if (!workload.outer_id.empty()) return workload.outer_id;
  const bool below_a_unit =
      !workload.unit.empty() && workload.name.starts_with(workload.unit + '/');
  return below_a_unit ? "" : workload.container_id;
}

// The short id is what the runtimes' own entries carry. Never CONTAINER_ID_FULL: `docker logs` and
// `podman logs` would take the entry for the container's own output.
void add_waiter(Fields& fields, const event::Workload& waiter) {
  add(fields, "CONTAINER_ID", host_container_id(waiter).substr(0, 12));
  add(fields, "CONTAINER_NAME", waiter.container_name);
  add_workload(fields, "LOCKBLAME_WAITER", waiter);
}

void add_cause(Fields& fields, const std::optional<event::Cause>& cause) {
  if (!cause) return;
  add(fields, "LOCKBLAME_CAUSE", cause->kind);
  add(fields, "LOCKBLAME_DEVICE", cause->device);
}

// What rows and long waits have in common.
void add_waiting(Fields& fields, const event::Contention& row, event::Nanos time) {
  add(fields, "LOCKBLAME_RELATION", row.relation);
  add(fields, "LOCKBLAME_UNKNOWN_REASON", row.unknown_reason);
  add(fields, "LOCKBLAME_WAIT_NS", std::to_string(time.count()));
  if (row.lock) add(fields, "LOCKBLAME_LOCK", row.lock->name);
  if (row.waiter) add_waiter(fields, row.waiter->workload);
  if (row.holder) add_workload(fields, "LOCKBLAME_HOLDER", row.holder->workload);
  if (row.suspect) add(fields, "LOCKBLAME_SUSPECT", row.suspect->workload.name);
}

void add_body(Fields& fields, const event::Contention& row) {
  add(fields, "MESSAGE_ID", row.blocking ? kBlockingId : kContentionId);
  add_waiting(fields, row, row.wait.total);
  add_cause(fields, row.cause);
}

void add_body(Fields& fields, const event::Stall& stall) {
  add(fields, "MESSAGE_ID", stall.hang ? kHangId : kStallId);
  add_waiting(fields, stall.as_row(), stall.duration);
  add_cause(fields, stall.cause);
  if (stall.root_cause) add(fields, "LOCKBLAME_ROOT_CAUSE", stall.root_cause->workload.name);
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
  add(fields, "LOCKBLAME_TYPE", event::type_name(event));
  std::visit([&](const auto& body) { add_body(fields, body); }, event.body);
  return fields;
}

}  // namespace lockblame::sink
