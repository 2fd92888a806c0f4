#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

struct StallRecord {
  event::Time last_seen;
  event::Stall stall;
};

// Joins the events of each stall into one record, and keeps the longest.
class Stalls {
 public:
  static constexpr std::size_t kKept = 200;

  void add(const event::Event& event, const event::Stall& stall);

  [[nodiscard]] std::uint64_t count() const { return count_; }

  // At most kKept, longest first.
  [[nodiscard]] std::vector<const StallRecord*> longest() const;

 private:
  using Open = std::map<std::string, StallRecord>;

  void close(Open::iterator record);

  std::uint64_t count_ = 0;
  Open open_;
  std::multimap<event::Nanos, StallRecord> closed_;
};

}  // namespace lockblame::view
