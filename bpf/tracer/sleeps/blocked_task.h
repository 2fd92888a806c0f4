#pragma once

#include "bpf/tracer/sleeps/explainer.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {

// A task that the agent has found blocked on something other than a kernel lock.
struct BlockedTask {
  lb_actor actor{};
  lb_process process{};
  std::uint32_t explanation = 0;  // why it is blocked, as a number from Explanations::number_of()
  Instant start;
  std::optional<Nanos> inherited;  // how long the wait had lasted before the probes were attached

  // If the wait began before the probes were attached, `start` is the time of attaching. The
  // earlier part goes into `inherited`: it adds to the wait's age, but is left out of the totals of
  // waiting time.
  void set_start(Instant true_start, Instant attached) {
    start = std::max(true_start, attached);
    inherited = true_start < attached ? std::optional(attached - true_start) : std::nullopt;
  }

  [[nodiscard]] SampledParty party(Nanos weight = {}) const {
    return {actor.cgroup, actor.kernel != 0, weight, to_task(process)};
  }

  [[nodiscard]] Nanos age(Instant now) const { return now - start + inherited.value_or(Nanos{}); }

  [[nodiscard]] Pending pending(std::uint64_t what) const {
    return {what, actor.cgroup, actor.tid, start, true, -1, 0, WaitSource::kSleep, inherited};
  }

  [[nodiscard]] FinishedWait finished(const Explanation& why, Instant end) const {
    return {why.sample(party(), {.total = age(end)}), start, why.what(), inherited.has_value()};
  }
};

}  // namespace lockblame::bpf
