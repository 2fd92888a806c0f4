#include "bpf/tracer/features.h"

#include <algorithm>
#include <stdexcept>

#include "bpf/tracer/saved_task.h"

namespace lockblame::bpf {
namespace {

using enum Feature::Listed;

constexpr std::string_view kShowAddresses =
    "leave /proc/kallsyms readable; under lockdown, also grant CAP_SYSLOG and keep "
    "kernel.kptr_restrict below 2";

bool has_symbols(const Probes& /*probes*/, const Names& names) {
  return !names.catalog().symbols->empty();
}

bool sees_every_task(const Probes& probes, const Names& names) {
  return has_symbols(probes, names) && probes.finds_tasks();
}

bool sees_every_stack(const Probes& probes, const Names& names) {
  return sees_every_task(probes, names) && can_unwind_any_task(probes, names);
}

bool finds_open_files(const Probes& probes, const Names& names) {
  return sees_every_task(probes, names) && probes.features().contains("open_files");
}

bool reads_programs(const Probes& probes, const Names& names) {
  return probes.finds_tasks() && names.reads_programs();
}

bool times_sleeps(const Probes& probes, const Names& /*names*/) {
  return probes.features().contains("releases") && probes.finds_tasks() &&
         probes.scheduler_time() != 0;
}

bool has_data_symbols(const Probes& /*probes*/, const Names& names) {
  return names.catalog().symbols->has_data();
}

bool finds_slab_members(const Probes& /*probes*/, const Names& names) {
  return names.finds_slab_members();
}

bool finds_zones(const Probes& /*probes*/, const Names& names) {
  return names.finds_zones();
}

bool finds_tasks(const Probes& probes, const Names& /*names*/) {
  return probes.finds_tasks();
}

bool finds_run_queues(const Probes& probes, const Names& /*names*/) {
  return std::ranges::any_of(probes.cpus,
                             [](const lb_cpu& cpu) { return cpu.processor.run_queue != 0; });
}

bool finds_preempt_counts(const Probes& probes, const Names& names) {
  return probes.config().preempt_count_from_rq != 0 && finds_run_queues(probes, names);
}

}  // namespace

std::span<const Feature> all_features() {
  static const std::vector<Feature> table{
      {.name = "stacks",
       .works = has_symbols,
       .without = "no frames, callers or system calls",
       .remedy = kShowAddresses},
      {.name = "live_stacks",
       .programs = {"lb_task_stack"},
       .works = sees_every_stack,
       .without = "waits still in progress have no stack",
       .remedy =
           "as for stacks; on Linux 6.1 without data symbols, run in the host's pid namespace"},
      {.name = "global_names",
       .works = has_data_symbols,
       .without = "global locks are named by their caller",
       .remedy = "run a kernel built with CONFIG_KALLSYMS_ALL=y"},
      {.name = "slab_members",
       .works = finds_slab_members,
       .without = "locks in objects go by their cache or caller",
       .remedy = "run a kernel with CONFIG_VMAP_STACK, other than 6.10 and 6.11"},
      {.name = "zone_names",
       .works = finds_zones,
       .without = "zone.lock goes by its caller",
       .remedy = "run a kernel with data symbols, or with the memory cgroup controller"},
      {.name = "interrupt_context",
       .works = finds_preempt_counts,
       .without = "a spin in an interrupt is charged to the task that it interrupted",
       .remedy = "run a kernel with CONFIG_FAIR_GROUP_SCHED"},
      {.name = "releases",
       .tracepoint = "sched_waking",
       .outlives_lockdown = true,
       .programs = {"lb_wake"},
       .works = has_symbols,
       .without = "readers are never named as holders",
       .remedy = kShowAddresses},
      {.name = "reader_stacks",
       .works = sees_every_task,
       .without = "readers are seldom named before they release the lock",
       .remedy = kShowAddresses},
      {.name = "cgroup_changes",
       .tracepoint = "cgroup_mkdir",
       .programs = {"lb_cgroup_made", "lb_cgroup_gone"},
       .without = "a short-lived cgroup may go unnamed",
       .remedy = "run a kernel with the cgroup_mkdir tracepoint"},
      {.name = "blocking",
       .tracepoint = "sched_waking",
       .is_about_sleeps = true,
       .programs = {"lb_read_clock", "lb_adopt", "lb_check_thaws"},
       .flag = &lb_config::follow_sleeps,
       .works = times_sleeps,
       .without = "only waits for locks are seen",
       .remedy =
           "run a kernel with CONFIG_FAIR_GROUP_SCHED, or set LIBBPF_LOG_LEVEL=warn to see why "
           "it refuses those probes"},
      {.name = "fuse_servers",
       .is_about_sleeps = true,
       .works = finds_open_files,
       .without = "a FUSE server that does not answer is not named",
       .remedy = kShowAddresses},
      {.name = "open_files",
       .is_about_sleeps = true,
       .programs = {"lb_search_files", "lb_find_file"},
       .works = sees_every_task,
       .without = "nobody is named for a flock, a full pipe or a file scanner",
       .remedy = kShowAddresses},
      {.name = "file_lock_tries",
       .tracepoint = "flock_lock_inode",
       .is_about_sleeps = true,
       .programs = {"lb_posix_lock", "lb_flock"},
       .without = "a program that tries a file lock again and again, as SQLite does, seems idle",
       .remedy = "run a kernel with CONFIG_FILE_LOCKING"},
      {.name = "program_locks",
       .is_about_sleeps = true,
       .works = reads_programs,
       .without = "a deadlock on a program's own mutexes is not seen",
       .remedy = "as for slab_members"},
      {.name = "disk_writers",
       .tracepoint = "block_bio_queue",
       .is_about_sleeps = true,
       .programs = {"lb_dirty", "lb_bio"},
       .without = "waits for a disk have no suspect",
       .remedy = "run a kernel with CONFIG_BLOCK"},
      {.name = "cpu_waits",
       .is_about_sleeps = true,
       .programs = {"lb_list_run_queue", "lb_list_parked", "lb_find_parking_places",
                    "lb_describe_task_group"},
       .works = finds_run_queues,
       .without = "a wait for a CPU names neither who had that CPU nor the limit",
       .remedy = "run a kernel with CONFIG_FAIR_GROUP_SCHED"},
      {.name = "memory_limits",
       .is_about_sleeps = true,
       .programs = {"lb_read_memory_limits"},
       .works = finds_tasks,
       .without = "reading pages again because of a memory limit passes for ordinary reading",
       .remedy = "run a kernel with CONFIG_MEMCG"},
      {.name = "io_limits",
       .is_about_sleeps = true,
       .programs = {"lb_find_io_limit"},
       .without = "a wait under io.max passes for a wait for the disk",
       .remedy = "set LIBBPF_LOG_LEVEL=warn to see why the kernel refuses that probe"},
      {.name = "direct_loads",
       .listed = kIfPresent,
       .function = "bpf_rdonly_cast",
       .flag = &lb_config::direct_loads},
      {.name = "slab_kfunc",
       .listed = kIfPresent,
       .function = "bpf_get_kmem_cache",
       .flag = &lb_config::slab_kfunc},
      {.name = "slab_iterator",
       .listed = kIfPresent,
       .function = "bpf_iter_kmem_cache",
       .programs = {"lb_slab_caches"}},
      {.name = "reader_owners",
       .listed = kIfPresent,
       .function = "is_rwsem_reader_owned",
       .flag = &lb_config::readers_sign_out},
      {.name = "task_kfunc",
       .listed = kNever,
       .function = "bpf_task_from_pid",
       .flag = &lb_config::task_kfunc},
      {.name = "task_scan",
       .listed = kNever,
       .programs = {"lb_scan", "lb_examine", "lb_find_task"}},
      {.name = "asked_symbols", .listed = kNever, .programs = {"lb_name_address"}},
      {.name = "module_changes",
       .listed = kNever,
       .tracepoint = "module_load",
       .outlives_lockdown = true,
       .programs = {"lb_module_came", "lb_module_gone"}},
  };
  return table;
}

const Feature& feature_named(std::string_view name) {
  const auto found = std::ranges::find(all_features(), name, &Feature::name);
  if (found == all_features().end()) throw std::out_of_range("no feature " + std::string(name));
  return *found;
}

}  // namespace lockblame::bpf
