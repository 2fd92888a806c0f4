#pragma once

#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Gives a number to each Explanation (the agent's finding of why a task is blocked). The agent
// passes that number to the probes, which record the sleep under it when the task wakes. Equal
// explanations share a number, so that a thousand tasks that wake together need only one row in the
// probes' table.
class Explanations {
 public:
  std::uint32_t number_of(Explanation explanation, Instant now);
  // Returns null if the number is unknown or has been forgotten. Each call counts as a use, which
  // keeps forget_unused() from dropping the explanation.
  const Explanation* find(std::uint32_t number, Instant now);
  void forget_unused(Instant now);

 private:
  using ExplanationKey = std::tuple<Cause, Address, std::uint64_t, std::uint64_t, bool, Reason,
                                    std::vector<std::string>>;

  struct NumberedExplanation {
    Explanation explanation;
    Instant used;
  };

  std::map<ExplanationKey, std::uint32_t> numbers_;
  std::map<std::uint32_t, NumberedExplanation> entries_;
  std::uint32_t last_number_ = 0;
};

}  // namespace lockblame::bpf
