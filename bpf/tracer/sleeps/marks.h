#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// The agent's half of the table of marks. A mark is the agent's note on a sleep that it follows:
// see lb_mark. The more marks a cgroup has, the more slots it must leave free in a bucket, so a
// cgroup with thousands of sleepers cannot keep other cgroups out.
class Marks {
 public:
  using Slot = std::uint32_t;

  Marks(std::span<lb_bucket> buckets, std::span<lb_mark> marks)
      : buckets_(buckets), marks_(marks) {}

  [[nodiscard]] std::optional<Slot> room_for(const lb_sleep& sleep) const;
  // A wake-up that is under way can miss the mark, so check afterwards that the task still sleeps.
  void put(Slot slot, const lb_sleep& sleep, std::uint32_t explanation);
  void set_explanation(Slot slot, std::uint32_t explanation);
  // Has the sleep count as if it had begun at this moment, which is later than its true start.
  void restart(Slot slot, Instant start);

  // Returns the part of the sleep up to `now` that has not been charged yet, and records it as
  // charged. Returns nothing once the wake-up has closed the mark.
  std::optional<Nanos> charge(Slot slot, Instant now);
  // Frees the mark. If the wake-up had closed the mark, and so has booked the remaining time,
  // returns when the sleep ended. Otherwise returns nothing.
  std::optional<Instant> remove(Slot slot);

  // A wake-up may still be reading a mark that is freed, so its slot stays empty until this call.
  void reuse_freed_slots();

 private:
  // Marks are counted by cgroup and by whether the sleep is certainly blocked (LB_DEEPLY). That way
  // a cgroup's idle sleepers cannot use up the room for its blocked ones.
  using QuotaKey = std::pair<std::uint64_t, bool>;
  static QuotaKey quota_key_of(const lb_sleep& sleep);

  __u32& tid_in(Slot slot) { return buckets_[slot / LB_BUCKET_SLOTS].tids[slot % LB_BUCKET_SLOTS]; }

  std::span<lb_bucket> buckets_;
  std::span<lb_mark> marks_;
  std::map<Slot, QuotaKey> owners_;
  std::map<QuotaKey, std::size_t> counts_;
  std::vector<Slot> freed_;
};

}  // namespace lockblame::bpf
