#include "bpf/tracer/abilities.h"

#include <unistd.h>

#include <algorithm>

#include "bpf/tracer/host_check.h"

namespace lockblame::bpf {
namespace {

// The kernel's own switch is the better witness, where its address is known.
bool spinlocks_are_hidden(const Probes& probes, const SymbolTable& symbols) {
  const Address key = symbols.address_of("virt_spin_lock_key");
  return key != 0 ? probes.number(key, sizeof(int)) != 0 : hypervisor_hides_spinlocks();
}

bool sees_every_task(const Probes& probes, const Names& names) {
  const Object task(probes, names.catalog().find_struct("task_struct"), names.own_task());
  return probes.features().contains("task_kfunc") ||
         task.at("pid").number() == static_cast<std::uint64_t>(gettid());
}

}  // namespace

Abilities list_abilities(const Probes& probes, const Names& names) {
  const SymbolTable& symbols = *names.catalog().symbols;
  const auto loaded = [&](const char* feature) { return probes.features().contains(feature); };
  const bool knows_cpus =
      std::ranges::any_of(probes.cpus, [](const lb_cpu& cpu) { return cpu.run_queue != 0; });
  Abilities abilities;
  for (const auto& [name, present] : std::initializer_list<std::pair<const char*, bool>>{
           {"stacks", !symbols.empty()},
           {"live_stacks",
            !symbols.empty() && loaded("task_stacks") && sees_every_task(probes, names)},
           {"global_names", symbols.has_data()},
           {"slab_members", names.finds_slab_members()},
           {"zone_names", names.finds_zones()},
           {"interrupt_context", knows_cpus && probes.config().preempt_count_from_rq != 0},
           {"releases", !symbols.empty() && loaded("releases")},
           {"cgroup_changes", loaded("cgroup_changes")}}) {
    (present ? abilities.features : abilities.missing).emplace_back(name);
  }
  // Without these the same events come by another way, so their absence is no loss.
  for (const char* name : {"direct_loads", "slab_kfunc", "slab_iterator"}) {
    if (loaded(name)) abilities.features.emplace_back(name);
  }
  if (spinlocks_are_hidden(probes, symbols)) abilities.blind_spots.emplace_back("spinlocks");
  return abilities;
}

}  // namespace lockblame::bpf
