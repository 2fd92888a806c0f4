#include "bpf/tracer/readers.h"

#include <algorithm>
#include <utility>

#include "bpf/symbols/read_sections.h"
#include "bpf/tracer/saved_task.h"

namespace lockblame::bpf {
namespace {

// Finding the readers of a lock takes a scan of all tasks. So the pause between two scans for the
// same lock doubles each time, up to this limit.
constexpr Nanos kLongestScanGap = std::chrono::seconds(5);
constexpr std::size_t kMostStacksInAScan = 64;

Instant moment() {
  return std::chrono::steady_clock::now();
}

}  // namespace

Readers::Readers(const Probes& probes, const Names& names)
    : probes_(probes),
      names_(names),
      faults_lock_all_memory_(names.catalog().symbols->address_of("lock_vma_under_rcu") == 0) {}

void Readers::start_round() {
  std::erase_if(locks_, [](auto& lock) { return !lock.second.looked_at; });
  for (auto& [lock, entry] : locks_) entry.looked_at = false;
}

bool Readers::try_task(Address lock, std::uint32_t tid, lb_readers& proved) const {
  const std::span known(proved.actors, proved.count);
  if (proved.count == LB_MOST_READERS || std::ranges::count(known, tid, &lb_actor::tid) > 0) {
    return false;
  }
  const SavedTask task = saved_task(probes_, names_, tid);
  const Stack stack = symbolise(names_.catalog(), task.frames, Doing::kAnything);
  if (rwsem_held(stack, task.reach, faults_lock_all_memory_) != lock) return false;
  lb_actor& reader = proved.actors[proved.count++] = task.actor;
  reader.evidence = LB_BY_STACK;
  return true;
}

void Readers::recheck(Address lock) {
  const auto found = locks_.find(lock);
  if (found == locks_.end()) return;
  ReadersOfLock& entry = found->second;
  const __u64 now = moment().time_since_epoch().count();
  const lb_readers before = std::exchange(entry.proved, {.seen_at = now});
  for (const lb_actor& reader : std::span(before.actors, before.count)) {
    entry.looked_at |= try_task(lock, reader.tid, entry.proved);
  }
}

bool Readers::scan(Address lock, ReadersOfLock& entry) {
  const Instant start = moment();
  if (start < entry.next_scan) return false;
  bool found = false;
  scans_.run([&] {
    std::vector<std::uint32_t> near;
    probes_.scan(
        LB_TASKS_NEAR_LOCK, [&](const lb_sleeper& each) { near.push_back(each.sleep.tid); }, lock);
    near.resize(std::min(near.size(), kMostStacksInAScan));
    for (const auto tid : near) found |= try_task(lock, tid, entry.proved);
    entry.next_scan = start + entry.scan_gap;
    entry.scan_gap = std::min(2 * entry.scan_gap, kLongestScanGap);
  });
  return found;
}

bool Readers::search(Address lock, std::uint32_t last_reader) {
  ReadersOfLock& entry = locks_[lock];
  entry.looked_at = true;
  if (entry.proved.count == 0) entry.proved.seen_at = moment().time_since_epoch().count();
  return try_task(lock, last_reader, entry.proved) || scan(lock, entry);
}

const lb_readers& Readers::of(Address lock) const {
  static constexpr lb_readers kNone{};
  const auto found = locks_.find(lock);
  return found == locks_.end() ? kNone : found->second.proved;
}

}  // namespace lockblame::bpf
