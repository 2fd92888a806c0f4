#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "agent/options/tables.h"
#include "agent/options/values.h"

namespace lockblame::agent {
namespace {

// The probes keep each filter's values in an array of this fixed size.
constexpr std::size_t kMostInProbe = 64;
constexpr std::uint32_t kLastPid = 4 * 1024 * 1024;

using Setter = decltype(Option::set);

Option list(std::string name, std::string value, std::string help, Setter set) {
  return {std::move(name), std::move(value), std::move(help), std::move(set), Option::Form::kList};
}

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

void require_room(std::size_t count, std::string_view what) {
  if (count <= kMostInProbe) return;
  throw std::invalid_argument(fmt::format("at most {} {} can be given", kMostInProbe, what));
}

Setter add_text(std::vector<std::string>& values) {
  return [&values](const std::string& text) { add_once(values, text); };
}

Setter add_task(std::vector<std::uint32_t>& ids) {
  return [&ids](const std::string& text) {
    add_once(ids, static_cast<std::uint32_t>(parse_number(text, 1, kLastPid)));
    require_room(ids.size(), "ids");
  };
}

OptionTable cgroup_options(const std::string& prefix, const std::string& verb,
                           std::vector<std::string>& paths, std::vector<std::uint64_t>& ids) {
  const auto add_path = [&](const std::string& text) {
    add_once(paths, text);
    require_room(paths.size() + ids.size(), "cgroups, by path and id together,");
  };
  const auto add_id = [&](const std::string& text) {
    add_once(ids, parse_number(text, 1, std::numeric_limits<std::uint64_t>::max()));
    require_room(paths.size() + ids.size(), "cgroups, by path and id together,");
  };
  return {list(prefix + "cgroup", "PATH", verb + " waiters in this cgroup or below it", add_path),
          list(prefix + "cgroup-id", "ID", verb + " waiters in or below the cgroup with this id",
               add_id)};
}

OptionTable name_options(const std::string& name, const std::string& what,
                         Choice<std::string>& choice) {
  return {list(name, "GLOB", "Only waiters in " + what, add_text(choice.include)),
          list("exclude-" + name, "GLOB", "No waiters in " + what, add_text(choice.exclude))};
}

OptionTable wait_options(Filters& filters) {
  const auto set_waits = [&](const std::string& word) {
    filters.waits = word == "locks" ? Waits::kLocks : word == "other" ? Waits::kOther : Waits::kAll;
  };
  return {
      {"waits",
       "WHICH",
       "Waits for locks, the other ways of being blocked, or both",
       set_waits,
       Option::Form::kSingle,
       "all",
       {"locks", "other", "all"}},
      list("kind", "KIND[:MODE]", "Only this kind of lock, as in mutex or rwsem:write",
           [&](const std::string& text) { add_once(filters.kinds, parse_lock_kind(text)); }),
      list("lock", "GLOB", "Only locks with this name or slab cache", add_text(filters.locks)),
      list("pid", "PID", "Only waiters in this process; at most 64", add_task(filters.pids)),
      list("tid", "TID", "Only this thread; at most 64", add_task(filters.tids)),
      list("cpu", "CPUS", "Only waits that begin on these CPUs, as in 0-3,8; below 4096",
           [&](const std::string& text) {
             for (const auto cpu : parse_cpu_range(text)) add_once(filters.cpus, cpu);
           }),
  };
}

}  // namespace

OptionTable filter_options(Filters& filters) {
  const OptionTable by_workload = join({
      cgroup_options("", "Only", filters.cgroups.include, filters.cgroup_ids.include),
      cgroup_options("exclude-", "No", filters.cgroups.exclude, filters.cgroup_ids.exclude),
      name_options("container", "a container with this name or id prefix", filters.containers),
      name_options("pod", "a pod with this name", filters.pods),
      name_options("pod-uid", "the pod with this uid", filters.pod_uids),
      name_options("namespace", "this Kubernetes namespace", filters.namespaces),
      name_options("unit", "this systemd unit", filters.units),
      name_options("owner", "the pods of this Deployment, StatefulSet, DaemonSet or Job",
                   filters.owners),
  });
  return with_variables(join({under_heading("Choosing workloads", by_workload),
                              under_heading("Choosing waits", wait_options(filters))}));
}

}  // namespace lockblame::agent
