#pragma once

#include <vector>

#include "output/view/top/recent.h"

namespace lockblame::view {

// Saved events, and a moment in them.
class Recording {
 public:
  static constexpr std::size_t kMostEvents = 50'000;

  // Throws std::invalid_argument past kMostEvents.
  void add(event::Event event);
  // Adds an incident that was found in these events, in its last state. Throws past kMostEvents
  // too.
  void add(event::Incident incident);
  [[nodiscard]] bool empty() const { return events_.empty(); }

  // Goes to the end of the worst incident, or else to that of the minute with the most waiting.
  // Call it once all are added.
  void go_to_worst();
  // Moves in time according to the key. Returns whether the moment changed.
  bool press(char32_t key);

  [[nodiscard]] event::Time moment() const { return moment_; }
  // What a live `top` would have had at that moment.
  [[nodiscard]] Recent minute() const;
  // The incidents in the minute before moment(). Those that had not ended by then are marked
  // ongoing.
  [[nodiscard]] std::vector<event::Incident> incidents() const;

 private:
  void check_room() const;
  void go_to_stall(auto events, auto is_beyond);

  std::vector<event::Event> events_;
  std::vector<event::Incident> incidents_;
  event::Time moment_;
};

}  // namespace lockblame::view
