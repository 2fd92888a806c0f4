#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

// What one event said of a stall, as far as a filter can ask.
struct Sighting {
  event::Time time;
  event::Nanos duration{};
  bool ongoing = false;
  bool deadlock = false;
  std::string holder;  // as a row's cell
  std::string root_cause;
};

struct StallRecord {
  event::Time last_seen;
  event::Stall stall;
  std::string host;
  std::vector<Sighting> sightings;
};

// Joins the events of each stall, which must come in order, into one record.
class StallJoiner {
 public:
  using Receiver = std::function<void(StallRecord&&)>;

  void add(const event::Event& event, const event::Stall& stall, const Receiver& closed);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  // Those whose end has not come.
  [[nodiscard]] const std::map<std::string, StallRecord>& open() const { return open_; }

 private:
  std::uint64_t count_ = 0;
  std::map<std::string, StallRecord> open_;
};

}  // namespace lockblame::view
