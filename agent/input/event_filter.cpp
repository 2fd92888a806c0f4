#include "agent/input/event_filter.h"

#include <algorithm>
#include <stdexcept>

#include "agent/pipeline/globs.h"
#include "agent/pipeline/workload.h"
#include "output/analysis/sums/keys.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

// An empty filter allows everything.
bool allows(const auto& values, auto matches) {
  return values.empty() || std::ranges::any_of(values, matches);
}

bool chooses(const Choice<std::string>& choice, auto matches) {
  return allows(choice.include, matches) && std::ranges::none_of(choice.exclude, matches);
}

// Normalises a typed cgroup path to the form "/a/b/", so that a test for a prefix is a test for a
// subtree. The cgroup need not exist on this host.
std::string subtree_of(const std::string& typed) {
  std::string path = (std::filesystem::path("/") / typed / "").lexically_normal();
  for (const std::string_view mount : {"/sys/fs/cgroup/unified/", "/sys/fs/cgroup/"}) {
    if (path.starts_with(mount)) return event::as_text(path.substr(mount.size() - 1));
  }
  return event::as_text(path);
}

}  // namespace

EventFilter::EventFilter(Filters filters, ReportFilters only)
    : filters_(std::move(filters)), selector_(to_selector(filters_)), only_(std::move(only)) {
  if (!filters_.cpus.empty()) {
    throw std::invalid_argument("--cpu needs a live trace: events do not record the CPU");
  }
  for (std::string& path : filters_.cgroups.include) path = subtree_of(path);
  for (std::string& path : filters_.cgroups.exclude) path = subtree_of(path);
}

EventFilter::Decision EventFilter::answer(const event::Body& body) const {
  const auto as_answer = [](bool is_kept) { return is_kept ? Decision::kKeep : Decision::kDrop; };
  if (const auto* row = std::get_if<event::Row>(&body))
    return answer(static_cast<const event::Waiting&>(*row));
  if (const auto* wait = std::get_if<event::LongWait>(&body)) return as_answer(keeps(*wait));
  if (const auto* incident = std::get_if<event::Incident>(&body))
    return as_answer(keeps(*incident, nullptr));
  const auto* pressure = std::get_if<event::Pressure>(&body);
  if (pressure == nullptr) return Decision::kKeep;
  // A pressure event covers all of a workload's waits, so it is dropped when a filter selects only
  // some.
  const bool wants_all = filters_.wants_locks() && filters_.wants_other_waits() &&
                         filters_.pids.empty() && filters_.tids.empty() &&
                         only_.holders.include.empty() && only_.holders.exclude.empty() &&
                         only_.labels.empty() && only_.frames.empty() && only_.relations.empty();
  return as_answer(wants_all && keeps_party(pressure->waiter));
}

bool EventFilter::keeps_party(const event::Party& waiter) const {
  return keeps_workload(waiter.workload) &&
         (names_no_waiter() || keeps_waiter(analysis::name_of(waiter).text));
}

bool EventFilter::keeps_host(const std::string& host) const {
  return allows(only_.hosts, [&](const std::string& glob) {
    return fits(glob, cell(analysis::Key::kHost, {}, {host}).text);
  });
}

bool EventFilter::keeps_waiter(const std::string& name) const {
  return chooses(only_.waiters, [&](const std::string& glob) { return fits(glob, name); });
}

// Returns whether the waiting would pass the filters with any of `holders` as its holder. If A
// waits for B and B waits for C, then A is waiting for C too, and `--holder C` should match.
bool EventFilter::keeps_any_of(event::Waiting waiting,
                               const std::vector<const event::Party*>& holders) const {
  return std::ranges::any_of(holders, [&](const event::Party* holder) {
    waiting.holder = *holder;
    if (waiting.relation != event::Relation::kPod) waiting.relation = event::Relation::kNeighbour;
    return keeps_all_but_the_sort(waiting);
  });
}

bool EventFilter::keeps(const event::LongWait& wait) const {
  if (wait.is_hang() && filters_.waits == Waits::kLocks) return false;
  if (wait.duration < (wait.is_hang() ? only_.shortest_hang : only_.shortest_stall)) return false;
  if (!(wait.is_for_a_lock() ? filters_.wants_locks() : filters_.wants_other_waits())) return false;
  if (keeps_all_but_the_sort(wait)) return true;
  return wait.root_cause && !keeps_holder(wait) && keeps_any_of(wait, {&*wait.root_cause});
}

bool EventFilter::keeps(const event::Incident& incident, const event::Party* victim) const {
  if (victim != nullptr && keeps_party(*victim)) return false;
  const event::Waiting waiting = analysis::waiting_of(incident);
  // A frozen file system is reported as a cause in incidents, but its tasks really wait for a
  // kernel lock. So keep such an incident whether `--waits` asks for lock waits or for other waits.
  const bool is_frozen = waiting.cause() && waiting.cause()->kind == event::CauseKind::kFrozenFs;
  if (!is_frozen &&
      !(waiting.is_for_a_lock() ? filters_.wants_locks() : filters_.wants_other_waits()))
    return false;
  std::vector<const event::Party*> links;
  links.reserve(incident.via.size());
  for (const event::Party& link : incident.via) links.push_back(&link);
  return keeps_all_but_the_sort(waiting) || keeps_any_of(waiting, links);
}

bool EventFilter::keeps_all_but_the_sort(const event::Waiting& waiting) const {
  static const event::Party kNobody;
  static const event::Lock kNoLock;
  const auto is_relation = [&](const std::string& each) { return each == word(waiting.relation); };
  const auto has_label = [&](const std::string& glob) {
    return fits(glob, cell(analysis::Key::kLock, waiting).text);
  };
  const event::Party& waiter = waiting.waiter ? *waiting.waiter : kNobody;
  return allows(only_.relations, is_relation) && keeps_workload(waiter.workload) &&
         (names_no_waiter() || keeps_waiter(cell(analysis::Key::kWaiter, waiting).text)) &&
         keeps_task(waiter) && keeps_lock(waiting.lock() != nullptr ? *waiting.lock() : kNoLock) &&
         keeps_holder(waiting) && allows(only_.labels, has_label);
}

EventFilter::Decision EventFilter::answer(const event::Waiting& waiting) const {
  if (!(waiting.is_for_a_lock() ? filters_.wants_locks() : filters_.wants_other_waits()))
    return Decision::kDrop;
  if (keeps_all_but_the_sort(waiting)) return Decision::kKeep;
  const bool is_folded = waiting.lock() == nullptr && waiting.cause() == nullptr;
  const bool may_match =
      is_folded && (!waiting.waiter || keeps_party(*waiting.waiter)) &&
      allows(only_.relations, [&](const auto& each) { return each == word(waiting.relation); });
  return may_match ? Decision::kCannotTell : Decision::kDrop;
}

bool EventFilter::keeps_workload(const event::Workload& workload) const {
  const auto holds_it = [&](const std::string& subtree) {
    return !workload.cgroup_path.empty() && (workload.cgroup_path + '/').starts_with(subtree);
  };
  const auto is_it = [&](std::uint64_t id) {
    const std::string text = std::to_string(id);
    return id == cgroup::kRootId || text == workload.cgroup_id ||
           std::ranges::count(workload.cgroup_ancestors, text) > 0;
  };
  const auto& paths = filters_.cgroups;
  const auto& ids = filters_.cgroup_ids;
  return allows(paths.include, holds_it) && std::ranges::none_of(paths.exclude, holds_it) &&
         allows(ids.include, is_it) && std::ranges::none_of(ids.exclude, is_it) &&
         (selector_.empty() || selector_.matches(to_identity(workload)));
}

bool EventFilter::keeps_task(const event::Party& waiter) const {
  const auto in_stack = [&](const std::string& glob) {
    return fits(glob, waiter.caller) || std::ranges::any_of(waiter.stack, [&](const auto& frame) {
             return fits(glob, std::string(event::function_of(frame)));
           });
  };
  const auto& task = waiter.process;
  return allows(filters_.pids, [&](std::uint32_t pid) { return task && task->pid == pid; }) &&
         allows(filters_.tids, [&](std::uint32_t tid) { return task && task->thread_id == tid; }) &&
         allows(only_.frames, in_stack);
}

bool EventFilter::keeps_lock(const event::Lock& lock) const {
  const auto is_kind = [&](const LockKind& wanted) {
    return wanted.kind == lock.kind && (wanted.mode.empty() || wanted.mode == lock.mode);
  };
  return allows(filters_.kinds, is_kind) &&
         (filters_.locks.empty() || fits_lock(filters_.locks, lock.name, lock.slab));
}

bool EventFilter::keeps_holder(const event::Waiting& row) const {
  if (only_.holders.include.empty() && only_.holders.exclude.empty()) return true;
  std::vector<std::string> names{cell(analysis::Key::kHolder, row).text};
  if (row.holder)
    std::ranges::move(analysis::other_names_of(row.holder->workload), std::back_inserter(names));
  return chooses(only_.holders, [&](const std::string& glob) {
    return std::ranges::any_of(names, [&](const std::string& name) { return fits(glob, name); });
  });
}

}  // namespace lockblame::agent
