#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "output/analysis/sums/period.h"

namespace lockblame::analysis {

// A "run" is the life of one agent process. This class gathers what the events say of the runs that
// wrote them: when each was watching its host, and what it missed.
class Runs {
 public:
  // An unbroken time in which one agent was running, cut to the period that the user asked for.
  struct Watch {
    std::string host;
    Period period;
    // The agent sums waits over windows. This is how far its first window in the period reaches
    // back before the period's start.
    event::Nanos overhang{};
    // The length of the last part of the period, which falls in a window that ends after the
    // period. That window is left out, so the waits in this part are not counted.
    event::Nanos cut_off{};
  };

  explicit Runs(Period asked = {}) : asked_(asked) {}

  // Add the events from before and after the requested period too. They show that the agent was
  // running at the period's start and end.
  void add(const event::Event& event);

  [[nodiscard]] const Period& asked() const { return asked_; }
  // The time from when the first agent began watching until the last stopped, within asked().
  [[nodiscard]] std::optional<Period> period() const;
  [[nodiscard]] std::vector<Watch> watches() const;

  // How long at least one agent was watching. If `run` is given, only that run counts.
  [[nodiscard]] event::Nanos watched(std::optional<event::RunKey> run = {}) const;

  // The waits of a reporting window count in full if the window ends in the requested period, and
  // otherwise not at all. So the sums cover a slightly different period. Returns a copy of this
  // object that has that period.
  [[nodiscard]] Runs with_whole_windows() const;

  // The time by which to divide a sum of waiting to get a rate. It can exceed watched() by up to a
  // window, because the first window may begin before the period.
  [[nodiscard]] event::Nanos time_of_rows(std::optional<event::RunKey> run = {}) const;

  // What the agents lost in the period. Empty if the period has no status event.
  [[nodiscard]] std::optional<event::Losses> lost() const;

  // How many events the input lacks, judging by the gaps in `seq`.
  [[nodiscard]] std::uint64_t missing_events() const;

  // Sets the number of duplicate events that were dropped when the input was read.
  void set_repeats(std::uint64_t repeats) { repeats_ = repeats; }
  [[nodiscard]] std::uint64_t repeats() const { return repeats_; }

  [[nodiscard]] std::set<std::string> hosts() const;
  [[nodiscard]] std::set<std::string> blind_spots() const;

  // The filters that match nothing, and the most similar names that do exist.
  struct Unmatched {
    std::vector<std::string> options;
    std::vector<std::string> nearest;
    // True if an agent found no match among all the workloads of its host. False if the match was
    // tried only on the workloads that appear in the events.
    bool is_by_the_agent = true;
  };
  [[nodiscard]] const Unmatched& unmatched() const { return unmatched_; }
  void set_unmatched(Unmatched unmatched) { unmatched_ = std::move(unmatched); }

 private:
  // A period of one agent's events in which the clock was not stepped and no large part of the
  // input is missing.
  struct Unbroken {
    Period period;
    event::Time::duration step{};  // how far the clock was stepped since the run's first event
  };

  struct Run {
    std::string host;
    std::vector<Unbroken> parts;
    event::Nanos first_offset{};  // the wall clock minus the steady clock, at the first event
    event::Nanos last_time{};
    std::uint64_t last_seq = 0;
    event::Nanos overhang{};   // see Watch::overhang
    event::Nanos cut_off{};    // see Watch::cut_off
    std::uint64_t events = 0;  // this and the next two cover only the requested period
    std::uint64_t lowest_seq = UINT64_MAX;
    std::uint64_t highest_seq = 0;
    std::optional<event::Losses> lost;
    // The counts of losses from before the requested period. An agent reports running totals, so
    // these are subtracted from `lost`.
    event::Losses lost_earlier;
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
