#include "output/event/event.h"

#include <algorithm>
#include <stdexcept>

namespace lockblame::event {

bool is_held_by_the_kernel(std::string_view relation, const Party& waiter,
                           const std::optional<Party>& holder) {
  return relation == "kernel" &&
         (waiter.workload.role != kKernelRole || (holder && holder->workload.role == kKernelRole));
}

bool is_stuck_too(const Party& party) {
  if (!party.cause) return party.state == "blocked";
  return !party.cause->kind.ends_with("-limit") && party.cause->kind != "other";
}

Contention Stall::as_row() const {
  return {.relation = relation,
          .lock = is_on_a_lock() ? std::optional(lock) : std::nullopt,
          .waiter = waiter,
          .holder = holder,
          .unknown_reason = unknown_reason,
          .suspect = suspect,
          .blocking = !is_on_a_lock(),
          .cause = is_on_a_lock() ? std::nullopt : cause};
}

const Party* Stall::culprit() const {
  if (root_cause) return &*root_cause;
  return holder && !is_stuck_too(*holder) ? &*holder : nullptr;
}

void add_count(std::uint64_t& sum, std::uint64_t more) {
  if (__builtin_add_overflow(sum, more, &sum) || sum > INT64_MAX)
    throw std::invalid_argument("the counts add up to more than 2^63, the most that fits");
}

Wait& Wait::operator+=(const Wait& other) {
  if (other.count > 0) {
    min = count > 0 ? std::min(min, other.min) : other.min;
    max = std::max(max, other.max);
  }
  add_count(count, other.count);
  total += other.total;
  for (std::size_t i = 0; i < over.size(); ++i) add_count(over[i], other.over[i]);
  return *this;
}

Hold& Hold::operator+=(const Hold& other) {
  add_count(count, other.count);
  total += std::min(other.total, Nanos::max() - total);
  max = std::max(max, other.max);
  return *this;
}

}  // namespace lockblame::event
