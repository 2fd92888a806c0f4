#include "agent/report/typos.h"

#include "agent/options/nearest.h"
#include "agent/pipeline/workload.h"
#include "output/view/summary/keys.h"

namespace lockblame::agent {

Typos::Typos(const Filters& filters, const ReportFilters& only) : only_(only) {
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

void Typos::try_on(const event::Contention& row) {
  const event::Body body = row;
  std::erase_if(unmatched_, [&](auto& each) {
    return !each.is_host && each.alone.judge(body) == EventFilter::Verdict::kKeep;
  });
}

// A name is known in whichever role it came, so each party is tried as both waiter and holder.
void Typos::add_names(const event::Contention& row) {
  // Words such as "(unknown)" are names to these filters too.
  for (const view::Key key : {view::Key::kWaiter, view::Key::kLock, view::Key::kHolder}) {
    const std::string cell = view::cell(key, row);
    if (!seen_.insert(std::string(view::name_of(key)) + '\n' + cell).second) continue;
    if (key == view::Key::kLock && !only_.labels.empty()) known_.insert("--on " + cell);
    try_on(row);
  }
  if (row.lock && seen_.insert(row.lock->name + row.lock->slab).second) {
    known_.insert("--lock " + row.lock->name);
    try_on({.lock = row.lock});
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

void Typos::add(const event::Event& event) {
  if (unmatched_.empty()) return;
  if (!only_.hosts.empty()) known_.insert("--host " + event.host_name);
  std::erase_if(unmatched_,
                [&](auto& each) { return each.is_host && each.alone.keeps_host(event.host_name); });
  const event::Body& body = event.body;
  if (const auto* row = std::get_if<event::Contention>(&body)) add_names(*row);
  if (const auto* stall = std::get_if<event::Stall>(&body)) {
    add_names(stall->as_row());
    add_names({.holder = stall->root_cause});
  }
}

void Typos::note_in(view::Runs& runs) const {
  std::vector<std::string> typed;
  for (const Unmatched& each : unmatched_) typed.push_back(each.option);
  if (!typed.empty()) runs.set_unmatched(typed, nearest_options(typed, known_));
}

}  // namespace lockblame::agent
