#include "bpf/tracer/config.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include <fmt/format.h>

#include "bpf/arch/arch.h"
#include "bpf/symbols/lock.h"
#include "bpf/tracer/cgroup_paths.h"

namespace lockblame::bpf {
namespace {

static_assert(kFilterDepth == LB_FILTER_DEPTH);

template <class Id>
lb_id_list to_list(const std::vector<Id>& ids, const char* what) {
  if (ids.size() > LB_FILTER_VALUES) {
    throw std::invalid_argument(fmt::format("at most {} {} can be given", +LB_FILTER_VALUES, what));
  }
  lb_id_list list{.count = ids.size()};
  std::ranges::copy(ids, list.ids);
  return list;
}

std::uint64_t kind_bits(const TracerSettings& settings) {
  std::uint64_t bits = 0;
  for (unsigned flags = 0; settings.locks && flags < 64; ++flags) {
    const bool chosen = std::ranges::any_of(settings.kinds, [&](const auto& wanted) {
      return wanted.first == kind_of(flags) &&
             (wanted.second.empty() || wanted.second == mode_of(flags));
    });
    if (chosen || settings.kinds.empty()) bits |= 1ULL << flags;
  }
  return bits;
}

void describe_preempt_count(lb_config& config, const Types& types) {
  config.preempt_count_from_rq = arch::preempt_count_from_run_queue(types);
  // Some kernels add an eight-bit field to the preempt count, which counts nested calls that
  // disable interrupts. On those kernels the hardirq and NMI fields lie eight bits higher.
  const int shift = types.per_cpu_variable("local_interrupt_disable_state") ? 24 : 16;
  config.hardirq_mask = 0x0fU << shift;
  config.nmi_mask = 0xf0U << shift;
}

std::uint32_t mask_for(unsigned wanted, unsigned least, unsigned most) {
  return std::bit_ceil(std::clamp(wanted, least, most)) - 1;
}

}  // namespace

void set_budgets(lb_config& config, unsigned cpus) {
  // The probes gather evidence of who held the lock for at most this many waits.
  constexpr unsigned kShortWaitsWithEvidence = 2000;  // per second, on each CPU
  constexpr unsigned kWaitsWithEvidence = 5000;       // per second, on each lock
  // On a host with up to this many CPUs, each CPU may take 1,000 stacks a second for lock waits,
  // and as many again for other sleeps. On a larger host each CPU takes fewer, so that the host's
  // total does not grow.
  constexpr unsigned kCpusWithAllStacks = 8;
  config.evidence_price = 1'000'000'000 / kShortWaitsWithEvidence;
  config.lock_evidence_price = 1'000'000'000 / kWaitsWithEvidence;
  config.stack_price = 1'000'000 / kCpusWithAllStacks * std::max(cpus, kCpusWithAllStacks);
  config.stack_mask = mask_for(512 * cpus, 1024, 8192);
}

// Most tables are sized by the number of CPUs that are online now. CPUs that are plugged in later
// share the same tables.
lb_config make_config(const TracerSettings& settings, const Types& types, unsigned possible_cpus) {
  constexpr unsigned kMostSharedRows = 24576;
  const unsigned cpus = std::clamp<unsigned>(get_nprocs(), 1, possible_cpus);
  lb_config config{
      .bucket_mask = mask_for(32 * cpus, 512, 2048),
      .lock_set_mask = mask_for(16 * cpus, 512, 1024),
      .stall_ns = static_cast<__u64>(settings.stall.count()),
      .kinds = kind_bits(settings),
      .split_thread = settings.split_thread,
      .split_instance = settings.split_instance,
      .split_caller = settings.split_caller,
      .filter_cpus = !settings.cpus.empty(),
      .filter_tasks = !settings.pids.empty() || !settings.tids.empty(),
      .filter_cgroups = !settings.cgroups.empty() || !settings.excluded_cgroups.empty() ||
                        !settings.paths.empty(),
      .count_sleeps = settings.count_sleeps,
      .page_shift = static_cast<__u8>(std::countr_zero(arch::page_size())),
      .hang_ns = static_cast<__u64>(settings.hang.count()),
      .first_shared_row = 1 + 2 * LB_LANES * possible_cpus,
      .shared_rows = std::min(2 * LB_LANES * (LB_ROWS - 1) * cpus, kMostSharedRows),
      .wants_sleeps = settings.sleeps,
      .cgroups = to_list(settings.cgroups, "cgroups"),
      .excluded_cgroups = to_list(settings.excluded_cgroups, "excluded cgroups"),
      .pids = to_list(settings.pids, "pids"),
      .tids = to_list(settings.tids, "tids"),
  };
  for (const std::uint32_t cpu : settings.cpus) {
    if (cpu < LB_MAX_CPUS) config.cpus[cpu / 8] |= 1U << (cpu % 8);
  }
  set_budgets(config, cpus);
  describe_paths(config, settings);
  describe_preempt_count(config, types);
  arch::describe_syscalls(config.call_traits);
  return config;
}

}  // namespace lockblame::bpf
