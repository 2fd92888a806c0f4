#include "agent/trace/probe_settings.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "cgroup/mount.h"

namespace lockblame::agent {
namespace {

constexpr auto kPatienceForScan = std::chrono::seconds(5);

void require_shallow(std::string_view path, const std::string& name) {
  if (std::cmp_less(std::ranges::count(path, '/'), bpf::kFilterDepth)) return;
  throw std::invalid_argument(fmt::format(
      "cgroup {} is too deep to filter by: the limit is {} levels", name, bpf::kFilterDepth - 1));
}

std::vector<cgroup::Id> checked_ids(const std::vector<cgroup::Id>& ids,
                                    const std::filesystem::path& mount,
                                    cgroup::Directory& directory) {
  if (ids.empty()) return {};
  // Do not reject an unknown id if the scan of the cgroup tree hangs, or if only a part of the tree
  // is visible, as in a cgroup namespace. The cgroup may exist all the same.
  const bool checkable =
      directory.wait_until_settled(kPatienceForScan) && !cgroup::is_branch(mount);
  for (const cgroup::Id id : ids) {
    if (checkable && !directory.contains(id))
      throw std::invalid_argument(fmt::format("no cgroup has the id {}", id));
    require_shallow(directory.find(id)->cgroup_path, std::to_string(id));
  }
  return ids;
}

// A path with no cgroup is an error in an interactive command, where it is probably a typo.
// `lockblame run` accepts the path, since the cgroup may be created later.
std::vector<bpf::CgroupPath> checked_paths(const TraceOptions& options,
                                           const std::filesystem::path& mount) {
  std::vector<bpf::CgroupPath> paths;
  for (const bool is_excluded : {false, true}) {
    const Choice<std::string>& choice = options.filters.cgroups;
    for (const std::string& path : is_excluded ? choice.exclude : choice.include) {
      cgroup::resolve(mount, path, options.is_unattended);
      const std::filesystem::path in_tree = cgroup::tree_path(mount, path);
      require_shallow(in_tree.native(), path);
      paths.push_back({in_tree.relative_path(), is_excluded});
    }
  }
  return paths;
}

}  // namespace

bpf::TracerSettings to_probe_settings(const TraceOptions& options, cgroup::Directory& directory) {
  const Filters& filters = options.filters;
  const auto mount = cgroup::find_mount(options.host_root);
  bpf::TracerSettings settings{
      .cgroups = checked_ids(filters.cgroup_ids.include, mount, directory),
      .excluded_cgroups = checked_ids(filters.cgroup_ids.exclude, mount, directory),
      .paths = checked_paths(options, mount),
      .mount = mount,
      .pids = filters.pids,
      .tids = filters.tids,
      .cpus = filters.cpus,
      .stall = options.stall,
      .hang = options.hang,
      .locks = filters.wants_locks(),
      .sleeps = filters.waits != Waits::kLocks,
      .count_sleeps = filters.wants_other_waits(),
      .split_thread = options.split.thread,
      .split_instance = options.split.instance,
      .split_caller = options.split.caller,
  };
  for (const LockKind& kind : filters.kinds) settings.kinds.emplace_back(kind.kind, kind.mode);
  return settings;
}

bool is_traced(const cgroup::Identity& identity, const bpf::TracerSettings& settings) {
  const auto is_or_is_above = [&identity](cgroup::Id id) {
    return id == cgroup::kRootId || id == identity.id ||
           std::ranges::count(identity.ancestors, id) > 0;
  };
  if (std::ranges::any_of(settings.excluded_cgroups, is_or_is_above)) return false;
  bool has_choice = !settings.cgroups.empty();
  bool is_chosen = std::ranges::any_of(settings.cgroups, is_or_is_above);
  for (const bpf::CgroupPath& path : settings.paths) {
    const std::string subtree = ("/" / path.below_mount / "").string();
    const bool is_inside = (identity.cgroup_path + '/').starts_with(subtree);
    if (path.is_excluded && is_inside) return false;
    has_choice |= !path.is_excluded;
    is_chosen |= is_inside;
  }
  return is_chosen || !has_choice;
}

}  // namespace lockblame::agent
