#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

// The last minute of events, and the stalls that have not ended. Age goes by arrival, so an agent
// with another clock is no trouble. A copy is cheap: it shares the events.
class Recent {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  static constexpr std::chrono::seconds kSpan{60};
  static constexpr std::size_t kMostEvents = 10'000;

  struct Arrival {
    Instant time;
    std::shared_ptr<const event::Event> event;
    bool wanted;
  };

  explicit Recent(Instant now) : since_(now), linked_(now), heard_(now), now_(now) {}

  // One that is not wanted only keeps `seq` free of gaps. `age` is for one that is sent late.
  void add(event::Event event, bool wanted = true, event::Nanos age = {});
  void advance(Instant now);

  // Notes that no event can arrive now, not even the end of a stall.
  void interrupt();

  [[nodiscard]] const std::deque<Arrival>& events() const { return events_; }

  // Longest first, with their durations as of now.
  [[nodiscard]] std::vector<event::LongWait> ongoing() const;

  // What the judge finds in these events, and what the agent has sent. `victim` is as for
  // RunIncidents.
  using IncidentFilter = std::function<bool(const event::Incident&, const event::Party* victim)>;
  [[nodiscard]] std::vector<event::Incident> incidents(const IncidentFilter& keeps) const;

  // How far back the events reach.
  [[nodiscard]] std::chrono::seconds span() const;

  // How much of that went without an interruption, and how long the source has been silent.
  [[nodiscard]] std::chrono::seconds unbroken() const;
  [[nodiscard]] std::chrono::seconds silence() const;

  [[nodiscard]] const std::optional<event::Status>& status() const { return status_; }
  [[nodiscard]] const std::string& host() const { return host_; }

 private:
  struct OpenStall {
    Arrival latest;
    bool is_one_wait;  // otherwise it stands for many in turn, and its age does not grow
  };

  Instant since_;
  Instant linked_;
  Instant heard_;
  Instant now_;
  event::Nanos interval_{};
  std::string run_id_;
  std::uint64_t seq_ = 0;
  std::string host_;
  std::deque<Arrival> events_;
  std::map<std::string, OpenStall> ongoing_;
  bool is_linked_ = false;  // the latest run may still send events
  std::optional<event::Status> status_;
};

}  // namespace lockblame::view
