#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// The agent's half of the table of marks: see lb_mark. The more marks a cgroup has, the more slots
// it must leave free in a bucket, so no crowd can keep another cgroup out.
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

  // Takes the sleep's time up to `now`. Empty once the wake-up has closed the mark.
  std::optional<Nanos> charge(Slot slot, Instant now);
  // Frees the mark. Gives the sleep's end if its wake-up closed the mark, and so booked the rest.
  std::optional<Instant> remove(Slot slot);

  // A wake-up may still be reading a mark that is freed, so its slot stays empty until this call.
  void reuse_freed_slots();

 private:
  // A cgroup's idle sleepers must not use up the room for those that are certainly blocked.
  using Owner = std::pair<std::uint64_t, bool>;
  static Owner owner_of(const lb_sleep& sleep);

  __u32& tid_in(Slot slot) { return buckets_[slot / LB_BUCKET_SLOTS].tids[slot % LB_BUCKET_SLOTS]; }

  std::span<lb_bucket> buckets_;
  std::span<lb_mark> marks_;
  std::map<Slot, Owner> owners_;
  std::map<Owner, std::size_t> counts_;
  std::vector<Slot> freed_;
};

}  // namespace lockblame::bpf
