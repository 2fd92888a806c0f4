#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Manages the table of marks, which the agent shares with the probes. A mark (lb_mark) is the
// agent's note on one sleep in progress. It tells the probe that sees the wake-up what the cause
// is, and how much of the sleep has been counted already. The table is a hash table with buckets of
// 16 slots. The more marks a cgroup has, the more slots it must leave free in a bucket, so a cgroup
// with thousands of sleepers cannot keep other cgroups out.
class Marks {
 public:
  using Slot = std::uint32_t;

  Marks(std::span<lb_bucket> buckets, std::span<lb_mark> marks)
      : buckets_(buckets), marks_(marks) {}

  [[nodiscard]] std::optional<Slot> room_for(const lb_sleep& sleep) const;
  // Writes a mark for this sleep into `slot`. If the task is being woken just now, the probe on the
  // wake-up can miss the mark, so check afterwards that the task still sleeps.
  void put(Slot slot, const lb_sleep& sleep, std::uint32_t explanation);
  void set_explanation(Slot slot, std::uint32_t explanation);
  // Moves the sleep's recorded start forward to `start`, so that earlier time is not counted.
  void restart(Slot slot, Instant start);

  // Returns the part of the sleep up to `now` that has not been counted yet, and records it as
  // counted. Returns nothing if the task has woken and the probe has counted the remainder.
  std::optional<Nanos> charge(Slot slot, Instant now);
  // Frees the mark in `slot`. If the probe saw the task wake, and so has counted the sleep's
  // remaining time, returns when the sleep ended. Otherwise returns nothing.
  std::optional<Instant> remove(Slot slot);

  // Lets new marks use the slots that remove() has freed. They are not reused at once, because the
  // probe on a wake-up may still be reading the old mark.
  void reuse_freed_slots();

 private:
  // The limit on marks applies to each pair of a cgroup and whether the sleep is uninterruptible
  // (LB_DEEPLY). That way a cgroup's interruptible sleepers, which may be merely idle, cannot use
  // up the room for those that are certainly blocked.
  using QuotaKey = std::pair<std::uint64_t, bool>;
  static QuotaKey quota_key_of(const lb_sleep& sleep);

  __u32& tid_in(Slot slot) { return buckets_[slot / LB_BUCKET_SLOTS].tids[slot % LB_BUCKET_SLOTS]; }

  std::span<lb_bucket> buckets_;
  std::span<lb_mark> marks_;
  std::map<Slot, QuotaKey> quota_keys_;
  std::map<QuotaKey, std::size_t> counts_;
  std::vector<Slot> freed_;
};

}  // namespace lockblame::bpf
