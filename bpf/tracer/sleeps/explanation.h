#pragma once

#include "bpf/symbols/object.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Why a task is blocked, and who can end that.
struct Explanation {
  Cause cause;
  Stack stack;
  Address busy_disk = 0;  // the disk, if others' use of it can make this wait longer
  Address fuse_connection = 0;
  bool may_hang = true;
  // The kernel can sleep like this again and again within one system call: see looping_calls.h.
  bool may_loop = false;
  std::uint64_t request_start = 0;  // see Awaited
  std::optional<SampledParty> holder;
  std::optional<SampledParty> suspect;
  State holder_state = State::kNone;
  State own_state = State::kNone;  // see Diagnosis

  // The remaining fields are for waits for another task: see task_waits.h.
  std::uint64_t object = 0;
  Reason reason = Reason::kNone;  // why there is no holder
  bool is_meant = false;          // the wait is intended so far, and its time is not counted
  Instant counts_from;            // the wait may have been meant until this moment
  bool is_a_deadlock = false;     // see Inspection
  std::vector<Inspection::ChainLink> trail;

  // Returns a hash of what is being waited for. Waits with the same hash belong to the same hang.
  [[nodiscard]] std::uint64_t what() const;
  [[nodiscard]] Sample sample(SampledParty waiter, const Totals& totals) const;
  [[nodiscard]] Inspection inspection(SampledParty waiter, Nanos age) const;
};

}  // namespace lockblame::bpf
