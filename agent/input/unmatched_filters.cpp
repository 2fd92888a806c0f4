#include "agent/input/unmatched_filters.h"

#include "agent/options/nearest.h"
#include "agent/pipeline/workload.h"
#include "output/analysis/sums/keys.h"

namespace lockblame::agent {

UnmatchedFilters::UnmatchedFilters(const Filters& filters, const ReportFilters& only)
    : only_(only) {
  for (const auto& [option, field] : {std::pair("--container ", &Filters::containers),
                                      {"--pod ", &Filters::pods},
                                      {"--pod-uid ", &Filters::pod_uids},
                                      {"--namespace ", &Filters::namespaces},
                                      {"--unit ", &Filters::units},
                                      {"--owner ", &Filters::owners},
                                      {"--cgroup ", &Filters::cgroups}}) {
    for (const std::string& name : (filters.*field).include) {
      Filters alone;
      (alone.*field).include = {name};
      unmatched_.push_back({option + name, EventFilter(alone)});
    }
  }
  for (const std::string& name : filters.locks)
    unmatched_.push_back({"--lock " + name, EventFilter({.locks = {name}})});
  for (const std::string& name : only.holders.include)
    unmatched_.push_back({"--holder " + name, EventFilter({}, {.holders = {{name}}})});
  for (const std::string& name : only.waiters.include)
    unmatched_.push_back({"--waiter " + name, EventFilter({}, {.waiters = {{name}}})});
  for (const std::string& name : only.labels)
    unmatched_.push_back({"--on " + name, EventFilter({}, {.labels = {name}})});
  for (const std::string& name : only.hosts)
    unmatched_.push_back({"--host " + name, EventFilter({}, {.hosts = {name}}), true});
}

void UnmatchedFilters::try_on(const event::Waiting& row) {
  std::erase_if(unmatched_, [&](auto& each) {
    return !each.is_host && each.alone.answer(row) == EventFilter::Decision::kKeep;
  });
}

// Tries the unmatched filters on the names in one event. A name in a filter is not a typo if it
// occurs in any role. So each workload is tried both as the waiter and as the holder.
void UnmatchedFilters::add_names(const event::Waiting& row) {
  // Placeholders in a table, such as "(unknown)", are also valid values for --waiter, --on and
  // --holder.
  for (const analysis::Key key :
       {analysis::Key::kWaiter, analysis::Key::kLock, analysis::Key::kHolder}) {
    const std::string cell = analysis::cell(key, row).text;
    if (!seen_.insert(std::string(analysis::name_of(key)) + '\n' + cell).second) continue;
    if (key == analysis::Key::kLock && !only_.labels.empty()) known_.insert("--on " + cell);
    try_on(row);
  }
  if (const event::Lock* lock = row.lock(); lock && seen_.insert(lock->name + lock->slab).second) {
    known_.insert("--lock " + lock->name);
    try_on({.awaited = *lock});
  }
  for (const auto* party : {&row.waiter, &row.holder, &row.suspect}) {
    if (!*party) continue;
    const event::Workload& workload = (*party)->workload;
    if (!seen_.insert(workload.name + workload.cgroup_path).second) continue;
    for (std::string& each : cgroup::selectors_of(to_identity(workload)))
      known_.insert(std::move(each));
    known_.insert("--cgroup " + workload.cgroup_path);
    if (!only_.holders.include.empty()) known_.insert("--holder " + workload.name);
    if (!only_.waiters.include.empty()) known_.insert("--waiter " + workload.name);
    try_on({.waiter = *party, .holder = *party});
  }
}

void UnmatchedFilters::add(const event::Event& event) {
  if (unmatched_.empty()) return;
  if (!only_.hosts.empty()) known_.insert("--host " + event.host_name);
  std::erase_if(unmatched_,
                [&](auto& each) { return each.is_host && each.alone.keeps_host(event.host_name); });
  const event::Body& body = event.body;
  if (const auto* row = std::get_if<event::Row>(&body)) add_names(*row);
  if (const auto* stall = std::get_if<event::LongWait>(&body)) {
    add_names(*stall);
    add_names({.holder = stall->root_cause});
  }
  if (const auto* pressure = std::get_if<event::Pressure>(&body))
    add_names({.waiter = pressure->waiter});
  if (const auto* incident = std::get_if<event::Incident>(&body)) {
    add_names(analysis::waiting_of(*incident));
    for (const event::Party& link : incident->via) add_names({.holder = link});
  }
}

void UnmatchedFilters::note_in(analysis::Runs& runs) const {
  std::vector<std::string> typed;
  for (const PendingFilter& each : unmatched_) typed.push_back(each.option);
  if (typed.empty()) return;
  // A name that occurs in no event may still be right, since that workload may never have waited.
  // So suggest another name only if it is very similar, or starts with the one that was typed.
  std::vector<std::string> nearest;
  for (const std::string& each : typed) {
    const std::string name = each.substr(each.find(' ') + 1);
    for (const std::string& other : nearest_options({each}, known_)) {
      const std::string other_name = other.substr(other.find(' ') + 1);
      if (other_name.starts_with(name) ||
          edit_distance(name, other_name) <= std::max<std::size_t>(name.size() / 4, 1))
        nearest.push_back(other);
    }
  }
  runs.set_unmatched({typed, nearest, false});
}

}  // namespace lockblame::agent
