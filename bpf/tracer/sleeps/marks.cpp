#include "bpf/tracer/sleeps/marks.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

namespace lockblame::bpf {

Marks::QuotaKey Marks::quota_key_of(const lb_sleep& sleep) {
  return {sleep.cgroup, (sleep.sleep_flags & LB_DEEPLY) != 0};
}

// Finds a free slot in the thread's hash bucket. The more sleeps a cgroup already has in the table,
// the more of the bucket's 16 slots it must leave for other cgroups: none with up to 3 sleeps, and
// six with 10,000.
std::optional<Marks::Slot> Marks::room_for(const lb_sleep& sleep) const {
  const auto count = counts_.find(quota_key_of(sleep));
  const std::size_t to_leave = count == counts_.end() ? 0 : (std::bit_width(count->second) - 1) / 2;
  Slot slot = lb_bucket_of(sleep.tid, buckets_.size() - 1) * LB_BUCKET_SLOTS;
  const Slot end = slot + LB_BUCKET_SLOTS;
  if (std::distance(quota_keys_.lower_bound(slot), quota_keys_.lower_bound(end)) + to_leave >=
      LB_BUCKET_SLOTS)
    return std::nullopt;
  while (quota_keys_.contains(slot)) ++slot;
  return slot;
}

void Marks::put(Slot slot, const lb_sleep& sleep, std::uint32_t explanation) {
  ++counts_[quota_keys_[slot] = quota_key_of(sleep)];
  marks_[slot] = {.start = sleep.start,
                  .switches = static_cast<__u32>(sleep.switches),
                  .explanation = explanation};
  std::atomic_ref(marks_[slot].charged) = sleep.start;
  std::atomic_ref(tid_in(slot)) = sleep.tid;
}

void Marks::set_explanation(Slot slot, std::uint32_t explanation) {
  std::atomic_ref(marks_[slot].explanation) = explanation;
}

void Marks::restart(Slot slot, Instant start) {
  std::atomic_ref(marks_[slot].start) = start.time_since_epoch().count();
  charge(slot, start);
}

std::optional<Nanos> Marks::charge(Slot slot, Instant now) {
  const std::atomic_ref shared_charged(marks_[slot].charged);
  __u64 charged = shared_charged;
  const __u64 until = std::max<__u64>(now.time_since_epoch().count(), charged);
  if (charged == 0 || !shared_charged.compare_exchange_strong(charged, until)) return std::nullopt;
  return Nanos(until - charged);
}

std::optional<Instant> Marks::remove(Slot slot) {
  const bool was_open = std::atomic_ref(marks_[slot].charged).exchange(0) != 0;
  std::atomic_ref(tid_in(slot)) = 0;
  const auto count = counts_.find(quota_keys_.at(slot));
  if (--count->second == 0) counts_.erase(count);
  freed_.push_back(slot);
  if (was_open) return std::nullopt;
  return Instant(Nanos(std::atomic_ref(marks_[slot].ended).load()));
}

void Marks::reuse_freed_slots() {
  for (const Slot slot : std::exchange(freed_, {})) quota_keys_.erase(slot);
}

}  // namespace lockblame::bpf
