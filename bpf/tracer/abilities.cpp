#include "bpf/tracer/abilities.h"

#include <algorithm>

#include "bpf/arch/arch.h"
#include "bpf/tracer/features.h"

namespace lockblame::bpf {

Abilities list_abilities(const Probes& probes, const Names& names) {
  Abilities abilities;
  for (const Feature& feature : all_features()) {
    if (feature.listed == Feature::Listed::kNever || !feature.is_wanted(probes.config())) continue;
    const bool loaded = !feature.is_in_the_probes() || probes.features().contains(feature.name);
    if (loaded && (feature.works == nullptr || feature.works(probes, names))) {
      abilities.features.emplace_back(feature.name);
    } else if (feature.listed == Feature::Listed::kEitherWay) {
      abilities.missing.emplace_back(feature.name);
    }
  }
  if (arch::kernel_hides_spinlocks(probes, *names.catalog().symbols)) {
    abilities.blind_spots.emplace_back("spinlocks");
  }
  if (probes.config().locked_down != 0) {
    abilities.blind_spots.emplace_back(
        "holders until they release, processes and most locks' names, under lockdown");
  }
  if (probes.config().wants_sleeps == 0) return abilities;
  const auto lacks = [&](const char* name) { return std::ranges::count(abilities.missing, name); };
  if (lacks("blocking") > 0) {
    abilities.blind_spots.emplace_back("waits outside locks");
  } else if (lacks("live_stacks") > 0) {
    abilities.blind_spots.emplace_back("hangs on FUSE, and the causes of others, without stacks");
  }
  if (lacks("blocking") == 0 && lacks("global_names") > 0)
    abilities.blind_spots.emplace_back("retry loops, without the address of rtnl_mutex");
  if (lacks("blocking") == 0 && lacks("file_lock_tries") > 0)
    abilities.blind_spots.emplace_back("programs that try a file lock again and again");
  if (lacks("blocking") == 0 && lacks("program_locks") > 0)
    abilities.blind_spots.emplace_back("deadlocks on programs' own mutexes");
  return abilities;
}

}  // namespace lockblame::bpf
