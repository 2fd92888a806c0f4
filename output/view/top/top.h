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
  std::string trouble;  // empty while events can arrive
};

// All of `top` but the terminal: events and keys go in, and the lines of a screen come out.
class Top {
 public:
  // `blind_spots` are shown until a status event brings the agent's own.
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
  // What is wrong with the filters, if anything.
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
  std::optional<std::vector<event::Incident>> saved_incidents_;  // of the minute that is shown
  EventSource link_;
  std::string filter_trouble_;
  Controls controls_;
  std::size_t page_ = 1;
  std::vector<Cell> chosen_;  // the entry that the cursor follows as ranks change
  // The entry under the cursor as it was last drawn, so that Enter opens what the user saw.
  std::optional<Detail> at_cursor_;
};

}  // namespace lockblame::view
