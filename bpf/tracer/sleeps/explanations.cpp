#include "bpf/tracer/sleeps/explanations.h"

namespace lockblame::bpf {

std::uint32_t Explanations::number_of(Explanation explanation, Instant now) {
  std::uint32_t& number =
      numbers_[{explanation.cause, explanation.fuse_connection, explanation.object,
                explanation.holder ? explanation.holder->cgroup : 0, explanation.is_meant,
                explanation.reason, explanation.stack.frames}];
  while (number == 0) number = ++last_number_;
  entries_.insert_or_assign(number, NumberedExplanation{std::move(explanation), now});
  return number;
}

const Explanation* Explanations::find(std::uint32_t number, Instant now) {
  const auto found = entries_.find(number);
  if (found == entries_.end()) return nullptr;
  found->second.used = now;
  return &found->second.explanation;
}

void Explanations::forget_unused(Instant now) {
  constexpr Nanos kLife = std::chrono::seconds(10);
  if (std::erase_if(entries_, [&](const auto& each) { return now - each.second.used > kLife; }) > 0)
    std::erase_if(numbers_, [&](const auto& each) { return !entries_.contains(each.second); });
}

}  // namespace lockblame::bpf
