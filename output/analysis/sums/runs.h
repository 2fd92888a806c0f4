#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "output/analysis/sums/period.h"

namespace lockblame::analysis {

// What the input says of the agents that wrote it: when they watched, and what they missed.
class Runs {
 public:
  // A part of the period in which one agent watched without a break.
  struct Watch {
    std::string host;
    Period period;
    // How far the run's first window reaches back before the period that was asked for.
    event::Nanos overhang{};
    // How much of the end of that period lies in a window that ends after it, and so has no rows.
    event::Nanos cut_off{};
  };

  explicit Runs(Period asked = {}) : asked_(asked) {}

  // Give it the events before and after the period too. They show that the agent ran through it.
  void add(const event::Event& event);

  [[nodiscard]] const Period& asked() const { return asked_; }
  // From the start of the first watch to the end of the last.
  [[nodiscard]] std::optional<Period> period() const;
  [[nodiscard]] std::vector<Watch> watches() const;

  // How long at least one agent was watching, or else the agent of one run.
  [[nodiscard]] event::Nanos watched(std::optional<event::RunKey> run = {}) const;

  // A row counts whole if its window ends in the period. This gives the same runs for the period
  // that those windows cover.
  [[nodiscard]] Runs with_whole_windows() const;

  // What to divide the sum of rows by. It can be up to a window more than was watched.
  [[nodiscard]] event::Nanos time_of_rows(std::optional<event::RunKey> run = {}) const;

  // Empty if there was no status event to tell.
  [[nodiscard]] std::optional<event::Losses> lost() const;

  // Those that the input lacks, by `seq`.
  [[nodiscard]] std::uint64_t missing_events() const;

  // Copies that the reader left out.
  void set_repeats(std::uint64_t repeats) { repeats_ = repeats; }
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

  [[nodiscard]] std::set<std::string> hosts() const;
  [[nodiscard]] std::set<std::string> blind_spots() const;

  // Filters that fit no name.
  struct Unmatched {
    std::vector<std::string> options;
    std::vector<std::string> nearest;
    // An agent knows every workload of its host. A reader knows only those that are in events.
    bool is_by_the_agent = true;
  };
  [[nodiscard]] const Unmatched& unmatched() const { return unmatched_; }
  void set_unmatched(Unmatched unmatched) { unmatched_ = std::move(unmatched); }

 private:
  // Events with no step of the clock between them, and no hole in the input.
  struct Unbroken {
    Period period;
    event::Time::duration step{};  // of the clock, since the run's first event
  };

  struct Run {
    std::string host;
    std::vector<Unbroken> parts;
    event::Nanos first_offset{};  // of the wall clock from the steady one
    event::Nanos last_time{};
    std::uint64_t last_seq = 0;
    event::Nanos overhang{};   // of its first window, before the period
    event::Nanos cut_off{};    // of the period, in a window that ends after it
    std::uint64_t events = 0;  // this and the two below count only the period
    std::uint64_t lowest_seq = UINT64_MAX;
    std::uint64_t highest_seq = 0;
    std::optional<event::Losses> lost;
    event::Losses lost_earlier;  // losses are running counts, so these are taken off
    std::set<std::string> blind_spots;

    [[nodiscard]] std::uint64_t missing_events() const;
  };

  static void extend(Run& run, const event::Event& event);
  void add_status(Run& run, const event::Status& status, event::Time time);
  [[nodiscard]] std::optional<Period> within(const Unbroken& part) const;
  [[nodiscard]] bool has_watched(const Run& run) const;

  Period asked_;
  std::map<event::RunKey, Run> runs_;
  Unmatched unmatched_;
  event::Time latest_status_ = event::Time::min();
  std::uint64_t repeats_ = 0;
};

}  // namespace lockblame::analysis
