#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/view/top/controls.h"
#include "output/view/top/listing.h"
#include "output/view/top/panels.h"
#include "output/view/top/recent.h"

namespace lockblame::view {

// Where the events come from.
struct EventSource {
  std::string source;   // "agent at /run/lockblame/events.sock"
  std::string trouble;  // an error to show; empty while events can arrive
};

// The logic of `lockblame top`, without any terminal I/O. It takes events and key presses, and
// returns the lines of the screen.
class Top {
 public:
  // `blind_spots` are the kinds of waits that cannot be seen on this host. They are shown until a
  // status event brings the agent's own list.
  Top(Recent::Instant now, std::vector<std::string> blind_spots);

  // Sets which incidents are shown. By default all are, but not the side effects of other
  // incidents.
  void filter_incidents(Recent::IncidentFilter keeps) { keeps_incident_ = std::move(keeps); }

  void advance(Recent::Instant now, EventSource link);
  void add(event::Event event, bool wanted = true, event::Nanos age = {}) {
    recent_.add(std::move(event), wanted, age);
  }
  // Replaces the current events and incidents with a minute of saved ones.
  void travel_to(Recent minute, std::vector<event::Incident> incidents, EventSource link);
  // Sets a warning that a filter matches nothing, or clears it if `sentence` is empty.
  void set_filter_trouble(std::string sentence) { filter_trouble_ = std::move(sentence); }
  void press(char32_t key);

  [[nodiscard]] bool done() const { return controls_.quit; }
  [[nodiscard]] bool is_listing() const { return controls_.mode == Controls::Mode::kList; }

  // Exactly `size.height` lines, none wider than `size.width`.
  Lines draw(Size size);

 private:
  [[nodiscard]] const Recent& shown() const { return paused_ ? *paused_ : recent_; }
  [[nodiscard]] std::vector<std::string> cautions(const Listing& listing) const;
  [[nodiscard]] Lines idle_lines(const Listing& listing, std::size_t width) const;
  void settle_cursor(const Listing& listing);
  Lines list_screen(Size size);
  Lines panel_screen(Size size);

  Recent recent_;
  std::optional<Recent> paused_;
  std::vector<std::string> blind_spots_;
  Recent::IncidentFilter keeps_incident_ = [](const auto&, auto* victim) {
    return victim == nullptr;
  };
  // For saved events only: the incidents in the minute that is shown.
  std::optional<std::vector<event::Incident>> saved_incidents_;
  EventSource link_;
  std::string filter_trouble_;
  Controls controls_;
  std::size_t page_ = 1;
  // Identifies the selected entry, so the cursor can follow it when it moves.
  std::vector<Cell> chosen_;
  // The entry under the cursor as it was last drawn, so that Enter opens what the user saw.
  std::optional<Detail> at_cursor_;
};

}  // namespace lockblame::view
