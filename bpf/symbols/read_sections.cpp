#include "bpf/symbols/read_sections.h"

#include <algorithm>
#include <map>

namespace lockblame::bpf {
namespace {

using Calls = std::vector<std::string_view>;

bool is_among(std::string_view function, const Calls& known) {
  return std::ranges::count(known, function) > 0;
}

bool has_any(const Calls& calls, const Calls& known) {
  return std::ranges::find_first_of(calls, known) != calls.end();
}

// iterate_dir() holds the directory's lock while it calls the file system, but not during its
// permission checks. So the function that it has called must be a file system's directory reader.
bool lists_directory(const Calls& calls) {
  const auto outermost = std::find(calls.rbegin(), calls.rend(), "iterate_dir");
  if (outermost == calls.rend() || outermost == calls.rbegin() || outermost + 1 == calls.rend()) {
    return false;
  }
  const std::string_view callee = outermost[1];
  return outermost[-1].find("getdents") != std::string_view::npos &&
         (callee.find("readdir") != std::string_view::npos ||
          callee.find("iterate") != std::string_view::npos);
}

// __lookup_slow() runs with the searched directory locked. It counts only if the path walk itself
// called it: stacked file systems such as overlayfs call it too, but for other directories.
bool searches_directory(const Calls& calls) {
  auto call = std::find(calls.rbegin(), calls.rend(), "__lookup_slow").base();
  if (call == calls.begin()) return false;
  if (call != calls.end() && *call == "lookup_slow") ++call;
  return call != calls.end() &&
         is_among(*call, {"walk_component", "link_path_walk", "path_lookupat", "path_parentat"});
}

// Whether the task holds its mmap_lock in a page fault. A fault can release that lock while it
// waits for a file, for swap or for userfaultfd, so those stacks prove nothing. It keeps the lock
// while a new anonymous page is charged to a cgroup.
bool charges_a_page(const Calls& calls, bool faults_lock_all_memory) {
  const auto may_unlock = [](std::string_view function) {
    return std::ranges::any_of(
        Calls{"filemap", "shmem", "readahead", "swap", "userfault", "do_fault"},
        [&](auto word) { return function.find(word) != function.npos; });
  };
  const bool populates =
      has_any(calls, {"faultin_page_range", "faultin_vma_page_range", "populate_vma_page_range"});
  return has_any(calls, {"handle_mm_fault"}) && has_any(calls, {"__mem_cgroup_charge"}) &&
         std::ranges::none_of(calls, may_unlock) &&
         (populates || (faults_lock_all_memory && has_any(calls, {"do_user_addr_fault"})));
}

}  // namespace

std::uint64_t rwsem_held(const Stack& stack, const lb_reach& reach, bool faults_lock_all_memory) {
  const Calls calls = stack.functions();
  if (lists_directory(calls)) return reach.listed_directory;
  if (searches_directory(calls)) return reach.searched_directory;
  return charges_a_page(calls, faults_lock_all_memory) ? reach.own_memory : 0;
}

bool may_be_reading(const Stack& stack, std::string_view lock) {
  static const std::map<std::string_view, Calls> kSections{
      {"mm_struct.mmap_lock",
       {"smap_gather_stats", "walk_page_range", "show_map_vma", "get_user_pages_remote",
        "__get_user_pages"}},
      {"kernfs_root.kernfs_rwsem", {"kernfs_fop_readdir"}},
      {"namespace_sem", {"show_mountinfo", "show_vfsmnt", "show_vfsstat"}},
      {"pernet_ops_rwsem", {"setup_net", "cleanup_net"}},
      {"super_block.s_umount", {"sync_filesystem", "sync_inodes_sb", "super_cache_scan"}}};
  const auto section = kSections.find(lock);
  return section != kSections.end() && has_any(stack.functions(), section->second);
}

}  // namespace lockblame::bpf
