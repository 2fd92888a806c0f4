#pragma once

#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Numbers explanations, for the probes to book sleeps under. Equal ones share a number, so that a
// thousand tasks that wake together fill one row.
class Explanations {
 public:
  std::uint32_t number_of(Explanation explanation, Instant now);
  // Null if it is forgotten. Using one keeps it.
  const Explanation* find(std::uint32_t number, Instant now);
  void forget_unused(Instant now);

 private:
  using Key = std::tuple<Cause, Address, std::uint64_t, std::uint64_t, bool, Reason,
                         std::vector<std::string>>;

  struct Entry {
    Explanation explanation;
    Instant used;
  };

  std::map<Key, std::uint32_t> numbers_;
  std::map<std::uint32_t, Entry> entries_;
  std::uint32_t last_number_ = 0;
};

}  // namespace lockblame::bpf
