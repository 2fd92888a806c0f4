#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

struct Period {
  event::Time from = event::Time::min();
  event::Time to = event::Time::max();

  [[nodiscard]] bool contains(event::Time time) const { return time >= from && time <= to; }
};

// The time that an event speaks for: a row's window, else its own instant.
Period period_of(const event::Event& event);

// What the input says of the agents that wrote it: when they watched, and what they missed.
class Runs {
 public:
  void add(const event::Event& event);

  // Losses are running counts, so those from before the period of interest are taken off.
  void add_earlier(const event::Event& event);

  [[nodiscard]] std::optional<Period> period() const;

  // How long at least one agent was watching.
  [[nodiscard]] event::Nanos watched() const;

  // Empty if there was no status event to tell.
  [[nodiscard]] std::optional<event::Losses> lost() const;

  // Those that the input lacks, by `seq`.
  [[nodiscard]] std::uint64_t missing_events() const;

  // Copies that the reader left out.
  void set_repeats(std::uint64_t repeats) { repeats_ = repeats; }
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

  [[nodiscard]] const std::set<std::string>& hosts() const { return hosts_; }
  [[nodiscard]] const std::set<std::string>& blind_spots() const { return blind_spots_; }
  [[nodiscard]] const std::set<std::string>& unmatched() const { return unmatched_; }
  [[nodiscard]] const std::vector<std::string>& nearest() const { return nearest_; }

  // Filters of the reader's own that fit no name, which then stand in place of the agent's.
  void set_unmatched(const std::vector<std::string>& options, std::vector<std::string> nearest);

 private:
  struct Run {
    Period period{event::Time::max(), event::Time::min()};
    std::uint64_t events = 0;
    std::uint64_t first_seq = UINT64_MAX;
    std::uint64_t last_seq = 0;
    std::optional<event::Losses> lost;
    event::Losses lost_earlier;

    [[nodiscard]] std::uint64_t expected() const;
  };

  std::map<std::string, Run> runs_;
  std::set<std::string> hosts_;
  std::set<std::string> blind_spots_;
  std::set<std::string> unmatched_;
  std::vector<std::string> nearest_;
  event::Time latest_status_ = event::Time::min();
  std::uint64_t repeats_ = 0;
};

}  // namespace lockblame::view
