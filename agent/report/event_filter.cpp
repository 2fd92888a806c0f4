#include "agent/report/event_filter.h"

#include <algorithm>
#include <stdexcept>

#include "agent/pipeline/globs.h"
#include "agent/pipeline/workload.h"
#include "output/event/text.h"
#include "output/view/summary/keys.h"

namespace lockblame::agent {
namespace {

// An empty filter allows everything.
bool allows(const auto& values, auto matches) {
  return values.empty() || std::ranges::any_of(values, matches);
}

bool chooses(const Choice<std::string>& choice, auto matches) {
  return allows(choice.include, matches) && std::ranges::none_of(choice.exclude, matches);
}

// "/a/b/" for any way to write it, so that a prefix is a subtree. The cgroup need not exist here.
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

EventFilter::Verdict EventFilter::judge(const event::Body& body) const {
  if (const auto* row = std::get_if<event::Contention>(&body)) return judge(*row);
  if (const auto* stall = std::get_if<event::Stall>(&body)) return judge(*stall);
  const auto* pressure = std::get_if<event::Pressure>(&body);
  if (pressure == nullptr) return Verdict::kKeep;
  // It is of all a workload's waiting, and would overstate a part.
  const bool wants_all = filters_.wants_locks() && filters_.wants_other_waits() &&
                         filters_.pids.empty() && filters_.tids.empty() &&
                         only_.holders.include.empty() && only_.holders.exclude.empty() &&
                         only_.labels.empty() && only_.frames.empty() && only_.relations.empty();
  const bool is_kept = wants_all && keeps_workload(pressure->waiter.workload) &&
                       keeps_waiter(view::workload_name(pressure->waiter));
  return is_kept ? Verdict::kKeep : Verdict::kDrop;
}

bool EventFilter::keeps_host(const std::string& host) const {
  return allows(only_.hosts, [&](const std::string& glob) {
    return fits(glob, host.empty() ? std::string(view::kUnknown) : host);
  });
}

bool EventFilter::keeps_waiter(const std::string& name) const {
  return chooses(only_.waiters, [&](const std::string& glob) { return fits(glob, name); });
}

EventFilter::Verdict EventFilter::judge(const event::Stall& stall) const {
  if (stall.hang && filters_.waits == Waits::kLocks) return Verdict::kDrop;
  if (stall.duration < (stall.hang ? only_.shortest_hang : only_.shortest_stall))
    return Verdict::kDrop;
  // Whoever is at the end of a chain is waited for too.
  event::Contention row = stall.as_row();
  if (stall.root_cause && !keeps_holder(row)) {
    row.holder = stall.root_cause;
    if (row.relation != "pod") row.relation = "neighbour";
  }
  return judge(row);
}

EventFilter::Verdict EventFilter::judge(const event::Contention& row) const {
  static const event::Party kNobody;
  static const event::Lock kNoLock;
  if (!(row.blocking ? filters_.wants_other_waits() : filters_.wants_locks()))
    return Verdict::kDrop;
  if (!allows(only_.relations, [&](const auto& each) { return each == row.relation; }))
    return Verdict::kDrop;
  const event::Party& waiter = row.waiter ? *row.waiter : kNobody;
  const bool workload_kept =
      keeps_workload(waiter.workload) && keeps_waiter(view::cell(view::Key::kWaiter, row));
  const auto has_label = [&](auto& glob) { return fits(glob, view::cell(view::Key::kLock, row)); };
  if (workload_kept && keeps_task(waiter) && keeps_lock(row.lock ? *row.lock : kNoLock) &&
      keeps_holder(row) && allows(only_.labels, has_label)) {
    return Verdict::kKeep;
  }
  return row.folded && (workload_kept || !row.waiter) ? Verdict::kCannotTell : Verdict::kDrop;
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
             return fits(glob, std::string(view::function_of(frame)));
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

bool EventFilter::keeps_holder(const event::Contention& row) const {
  return chooses(only_.holders, [&](const std::string& glob) {
    if (fits(glob, view::cell(view::Key::kHolder, row))) return true;
    if (!row.holder) return false;
    const event::Workload& holder = row.holder->workload;
    return fits(glob, holder.container_name) || fits(glob, holder.k8s_container) ||
           fits(glob, holder.pod_name) || fits(glob, holder.cgroup_path) ||
           fits(glob, holder.unit) || fits(glob + ".service", holder.unit);
  });
}

}  // namespace lockblame::agent
