#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lockblame::agent {

// The `seq` of one run's events. An event is known by its content and not by its number, since each
// sink has numbers of its own. But one sink can write two rows that look the same, when --hide
// takes out what differs. Such twins are told from another sink's copies by the numbers: one sink's
// run on without a gap, and none of them is used twice.
class Numbering {
 public:
  // In rising order, once for each different event that has this number.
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
