#include "bpf/tracer/cgroup_paths.h"

#include <sys/stat.h>

#include <array>
#include <atomic>
#include <ranges>
#include <stdexcept>

namespace lockblame::bpf {
namespace {

std::uint64_t id_of_cgroup(const std::filesystem::path& folder) {
  struct stat info{};
  return stat(folder.c_str(), &info) == 0 ? info.st_ino : 0;
}

std::uint64_t hash_of_path(const std::filesystem::path& path) {
  const std::vector<std::string> names(path.begin(), path.end());
  std::uint64_t hash = 0;
  for (const std::string& name : names | std::views::reverse) {
    if (name.empty()) continue;
    std::array<__u64, LB_CGROUP_NAME_WORDS> words{};
    name.copy(reinterpret_cast<char*>(words.data()), sizeof words - 1);
    hash = lb_hash_cgroup_name(hash, words.data());
  }
  return hash;
}

void for_each_path(lb_path_ids& ids, const TracerSettings& settings, auto visit) {
  __u64* included = ids.included;
  __u64* excluded = ids.excluded;
  for (const CgroupPath& path : settings.paths)
    visit(path, std::atomic_ref(path.is_excluded ? *excluded++ : *included++));
}

}  // namespace

void describe_paths(lb_config& config, const TracerSettings& settings) {
  for (const CgroupPath& path : settings.paths) {
    lb_id_list& list = path.is_excluded ? config.excluded_paths : config.paths;
    if (list.count == LB_FILTER_VALUES) throw std::invalid_argument("too many cgroups are given");
    list.ids[list.count++] = hash_of_path(path.below_mount);
  }
  if (!settings.paths.empty()) config.top = id_of_cgroup(settings.mount);
}

void find_cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings) {
  for_each_path(ids, settings, [&](const CgroupPath& path, std::atomic_ref<__u64> id) {
    __u64 none = 0;
    id.compare_exchange_strong(none, id_of_cgroup(settings.mount / path.below_mount));
  });
}

std::vector<std::uint64_t> cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings) {
  std::vector<std::uint64_t> found;
  for_each_path(ids, settings,
                [&](const CgroupPath&, std::atomic_ref<__u64> id) { found.push_back(id); });
  return found;
}

}  // namespace lockblame::bpf
