#include "bpf/tracer/loader.h"

#include <cstdlib>
#include <system_error>

#include <fmt/format.h>
#include <lockblame.skel.h>

#include "bpf/tracer/host_check.h"

// libbpf looks through the modules' BTF for each type or kfunc that the kernel lacks. That takes
// CAP_SYS_ADMIN, and libbpf 1.1 then fails the load even for a weak kfunc. The probes need nothing
// from a module, so this takes the place of libbpf's own function and says that there are none.
extern "C" int bpf_btf_get_next_id(__u32 /*after*/, __u32* /*next*/) {
  errno = ENOENT;
  return -ENOENT;
}

namespace lockblame::bpf {
namespace {

using Features = std::set<std::string>;

Features offered_by(const Types& types) {
  Features features{"task_stacks"};
  if (types.has_function("bpf_rdonly_cast")) features.insert("direct_loads");
  if (types.has_function("bpf_task_from_pid")) features.insert("task_kfunc");
  if (types.has_function("bpf_get_kmem_cache")) features.insert("slab_kfunc");
  if (types.has_function("bpf_iter_kmem_cache")) features.insert("slab_iterator");
  if (types.has_tracepoint("sched_waking")) features.insert("releases");
  if (types.has_tracepoint("cgroup_mkdir")) features.insert("cgroup_changes");
  if (types.has_tracepoint("module_load")) features.insert("module_changes");
  return features;
}

void switch_on(lockblame_bpf& probes, const Features& features) {
  auto& config = const_cast<lb_config&>(probes.rodata->config);
  config.direct_loads = features.contains("direct_loads");
  config.task_kfunc = features.contains("task_kfunc");
  config.slab_kfunc = features.contains("slab_kfunc");
  const auto& programs = probes.progs;
  for (const auto& [program, feature] : {std::pair{programs.lb_task_stack, "task_stacks"},
                                         {programs.lb_slab_caches, "slab_iterator"},
                                         {programs.lb_wake, "releases"},
                                         {programs.lb_cgroup_made, "cgroup_changes"},
                                         {programs.lb_cgroup_gone, "cgroup_changes"},
                                         {programs.lb_module_came, "module_changes"},
                                         {programs.lb_module_gone, "module_changes"}}) {
    bpf_program__set_autoload(program, features.contains(feature));
  }
}

void size_tables(lockblame_bpf& probes, const lb_config& config, unsigned cpus) {
  bpf_map__set_max_entries(probes.maps.cpus, cpus);
  bpf_map__set_max_entries(probes.maps.row_tables, 2 * cpus);
  bpf_map__set_max_entries(probes.maps.buckets, config.bucket_mask + 1);
  bpf_map__set_max_entries(probes.maps.waits, (config.bucket_mask + 1) * LB_BUCKET_SLOTS);
  bpf_map__set_max_entries(probes.maps.lock_sets, (config.lock_set_mask + 1) * 2);
  bpf_map__set_max_entries(probes.maps.stacks, config.stack_mask + 1);
}

// Null, with errno set, if the kernel refuses.
Skeleton try_load(const lb_config& config, const Features& features, unsigned cpus) {
  Skeleton probes(lockblame_bpf__open(), lockblame_bpf__destroy);
  if (!probes) return probes;
  const_cast<lb_config&>(probes->rodata->config) = config;
  switch_on(*probes, features);
  size_tables(*probes, config, cpus);
  if (const int error = lockblame_bpf__load(probes.get())) {
    probes.reset();
    errno = -error;
  }
  return probes;
}

// All of them, then all but one, then none.
std::vector<Features> fallbacks(const Features& all) {
  std::vector<Features> attempts{all};
  for (const std::string& feature : all) {
    attempts.push_back(all);
    attempts.back().erase(feature);
  }
  attempts.emplace_back();
  return attempts;
}

}  // namespace

Loaded load_probes(const lb_config& config, const Types& types, unsigned cpus) {
  if (std::getenv("LIBBPF_LOG_LEVEL") == nullptr) libbpf_set_print(nullptr);
  int error = 0;
  for (const Features& features : fallbacks(offered_by(types))) {
    if (Skeleton probes = try_load(config, features, cpus)) return {std::move(probes), features};
    error = errno;
    if (error == EPERM || error == ENOMEM) break;
  }
  const char* fix = error == EPERM    ? "allow the bpf system call in the seccomp and LSM policies"
                    : error == ENOMEM ? "raise the agent's memory limit"
                                      : "set LIBBPF_LOG_LEVEL=warn to see why";
  throw CannotTrace(fmt::format("the kernel refused the probes: {}; {}",
                                std::generic_category().message(error), fix));
}

}  // namespace lockblame::bpf
