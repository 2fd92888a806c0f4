#pragma once

#include <vector>

#include "output/view/top/recent.h"

namespace lockblame::view {

// The saved events that `lockblame top FILE` shows, and the moment that the user is looking at.
class Recording {
 public:
  static constexpr std::size_t kMostEvents = 50'000;

  // Throws std::invalid_argument past kMostEvents.
  void add(event::Event event);
  // Adds an incident that was found in these events, in its last state. Incidents count towards
  // kMostEvents too, and it throws in the same way.
  void add(event::Incident incident);
  [[nodiscard]] bool empty() const { return events_.empty(); }

  // Moves moment() to the end of the worst incident or, if there is none, to the end of the minute
  // with the most waiting. Call it after everything has been added.
  void go_to_worst();
  // Moves in time according to the key. Returns whether the moment changed.
  bool press(char32_t key);

  [[nodiscard]] event::Time moment() const { return moment_; }
  // The minute of events that a live `top` would have shown at moment().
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
