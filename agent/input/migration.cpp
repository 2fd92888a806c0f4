#include "agent/input/migration.h"

#include "cgroup/namer.h"

namespace lockblame::agent {
namespace {

void rename_user_unit(event::Party& party) {
  event::Workload& workload = party.workload;
  if (workload.cgroup_path.find("/user@") == std::string::npos) return;
  const std::string name = cgroup::identify_path(workload.cgroup_path).name;
  if (name.ends_with('/' + workload.name) && workload.container_id.empty()) workload.name = name;
}

void rename_user_unit(std::optional<event::Party>& party) {
  if (party) rename_user_unit(*party);
}

void rename_user_units_in(event::Waiting& waiting) {
  for (auto* party : {&waiting.waiter, &waiting.holder, &waiting.suspect}) rename_user_unit(*party);
}

}  // namespace

void rename_user_units(event::Event& event) {
  if (auto* row = std::get_if<event::Row>(&event.body)) rename_user_units_in(*row);
  if (auto* pressure = std::get_if<event::Pressure>(&event.body))
    rename_user_unit(pressure->waiter);
  if (auto* wait = std::get_if<event::LongWait>(&event.body)) {
    rename_user_units_in(*wait);
    rename_user_unit(wait->root_cause);
  }
}

}  // namespace lockblame::agent
