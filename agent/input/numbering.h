#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lockblame::agent {

// Tracks the sequence numbers (`seq`) of one agent process's events, to help find duplicates. The
// input can hold the same event from several output sinks, and each sink numbers its events
// separately, so duplicates are recognised by content. But one sink can also write two identical
// events, when --hide removes what differs, and both must be kept. Two events are taken to come
// from one sink if no number between theirs is missing, and no number is used by two different
// events.
class Numbering {
 public:
  // Call this once for each distinct event, in rising order of `seq`.
  void add(std::uint64_t seq) {
    if (!unbroken_.empty() && seq == unbroken_.back().last) has_several_sinks_ = true;
    if (unbroken_.empty() || seq > unbroken_.back().last + 1) unbroken_.push_back({seq, seq});
    unbroken_.back().last = seq;
  }

  [[nodiscard]] bool has_several_sinks() const { return has_several_sinks_; }

  [[nodiscard]] bool are_of_one_sink(std::uint64_t lower, std::uint64_t higher) const {
    const auto range = std::ranges::lower_bound(unbroken_, higher, {}, &Range::last);
    return !has_several_sinks_ && range != unbroken_.end() && range->first <= lower;
  }

 private:
  struct Range {
    std::uint64_t first;
    std::uint64_t last;
  };

  std::vector<Range> unbroken_;
  bool has_several_sinks_ = false;
};

}  // namespace lockblame::agent
