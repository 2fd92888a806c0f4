#include "bpf/tracer/limits/limit_finder.h"

#include <fmt/format.h>

#include "bpf/symbols/stacked_disks.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kMemoryOfIoLimits = std::chrono::seconds(3);

// Returns the index of the count of refaults (evicted pages that were read in again) in a memory
// cgroup's array of statistics. On older kernels the index is WORKINGSET_REFAULT_ANON itself. Newer
// kernels leave some statistics out, and have a table that maps each value to its index. Returns
// nothing if the index cannot be found.
std::optional<unsigned> find_refault_index(const Probes& probes, const Catalog& catalog) {
  const auto item = catalog.types->enumerator("node_stat_item", "WORKINGSET_REFAULT_ANON");
  const auto count = catalog.types->enumerator("memcg_stat_item", "MEMCG_NR_STAT");
  const auto statistics = catalog.find_struct("memcg_vmstats");
  const auto state = statistics ? statistics->member("state") : std::nullopt;
  if (!item || !count || !state) return std::nullopt;
  if (state->type.size() == *count * sizeof(long)) return item;
  const Address table = catalog.symbols->address_of("mem_cgroup_stats_index");
  return table != 0 ? std::optional<unsigned>(probes.number(table + *item, 1)) : std::nullopt;
}

// Returns the address of the per-CPU symbol `runqueues`. Returns 0 if the kernel lists no data
// symbols, since the base address of per-CPU variables is then unknown.
Address find_run_queue_symbol(const Catalog& catalog) {
  const auto queue = catalog.types->per_cpu_variable("runqueues");
  return queue && catalog.symbols->has_data() ? catalog.symbols->per_cpu_start() + queue->offset
                                              : 0;
}

MemoryLimits::Read reader_of(const Probes& probes, const Names& names) {
  return [&probes, index = find_refault_index(probes, names.catalog()),
          symbol = find_run_queue_symbol(names.catalog())](
             std::uint32_t tid) -> std::optional<lb_memory_limits> {
    const lb_memory_limits* answer = probes.memory_limits(tid, index.value_or(0), symbol);
    if (answer == nullptr) return std::nullopt;
    lb_memory_limits counts = *answer;
    if (!index) counts.refaults = 0;
    return counts;
  };
}

std::string setting_of(const lb_io_limit& limit, bool is_writing) {
  const char direction = is_writing ? 'w' : 'r';
  std::string text = fmt::format("io.max={}:{}", limit.major, limit.minor);
  if (limit.bytes_a_second != ~0ULL)
    text += fmt::format(" {}bps={}", direction, limit.bytes_a_second);
  if (limit.requests_a_second != ~0U)
    text += fmt::format(" {}iops={}", direction, limit.requests_a_second);
  return text;
}

}  // namespace

LimitFinder::LimitFinder(const Probes& probes, const Names& names, WorkloadOf workload_of)
    : probes_(probes), names_(names), memory_(reader_of(probes, names), std::move(workload_of)) {}

std::optional<Limit> LimitFinder::memory_limit_of(const Sleep& sleep, const Diagnosis& diagnosis,
                                                  Instant now) {
  if (diagnosis.kind == CauseKind::kMemoryLimit && sleep.limiting_cgroup != 0) {
    return memory_.limit_of(sleep.limiting_cgroup, diagnosis.is_over_memory_high, sleep.cgroup,
                            sleep.tid, now);
  }
  const bool reads_a_page = diagnosis.kind == CauseKind::kPage && !diagnosis.is_writing;
  // The kernel flags the read of a page as a stall on memory (LB_ON_MEMORY) if the page was in
  // active use before it was evicted. Such a read is blamed on any memory limit reached lately.
  // Other reads are blamed on a limit only if the cgroup is thrashing.
  if (diagnosis.kind == CauseKind::kMemoryLimit ||
      (reads_a_page && (sleep.sleep_flags & LB_ON_MEMORY) != 0))
    return memory_.reached_lately(sleep.cgroup, sleep.tid, now);
  return reads_a_page ? memory_.thrashing_under(sleep.cgroup, sleep.tid, now) : std::nullopt;
}

std::optional<Limit> LimitFinder::io_limit_of(const Sleep& sleep, bool is_writing, Instant now) {
  const std::tuple key(sleep.cgroup, sleep.disk, is_writing);
  if (sleep.task != 0) {
    held_back_.erase(key);
    const lb_io_limit* limit = probes_.io_limit(sleep.task, is_writing);
    if (limit == nullptr) return std::nullopt;
    const Places places = names_.places();
    if (sleep.disk == 0 || base_disk_of(places, sleep.disk) == base_disk_of(places, limit->disk))
      held_back_[key] = {{limit->cgroup, setting_of(*limit, is_writing)}, now};
  }
  const auto found = held_back_.find(key);
  return found == held_back_.end() ? std::nullopt : std::optional(found->second.first);
}

std::optional<LimitFinder::FoundLimit> LimitFinder::find(const Sleep& sleep,
                                                         const Diagnosis& diagnosis, Instant now) {
  if (auto limit = memory_limit_of(sleep, diagnosis, now))
    return FoundLimit{CauseKind::kMemoryLimit, std::move(*limit)};
  if (!has_trait(diagnosis.kind, event::kOnADisk)) return std::nullopt;
  auto limit = io_limit_of(sleep, diagnosis.is_writing, now);
  return limit ? std::optional(FoundLimit{CauseKind::kIoLimit, std::move(*limit)}) : std::nullopt;
}

void LimitFinder::forget_unused(Instant now) {
  memory_.forget_unused(now);
  std::erase_if(held_back_,
                [now](const auto& each) { return now - each.second.second > kMemoryOfIoLimits; });
}

}  // namespace lockblame::bpf
