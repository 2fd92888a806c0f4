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

// The last minute of events, and the stalls that have not ended. An event's age counts from its
// arrival, so it does not matter if the agent's clock differs from ours. A copy of this object is
// cheap, because it shares the events.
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

  // `wanted` is false for an event that the filters reject. It is kept but not listed, so that its
  // absence is not reported as a lost event. `age` is how old the event already is, as when the
  // agent replays its last minute.
  void add(event::Event event, bool wanted = true, event::Nanos age = {});
  void advance(Instant now);

  // Call this while the link to the agent is down. It forgets the ongoing stalls, since their ends
  // cannot arrive.
  void interrupt();

  [[nodiscard]] const std::deque<Arrival>& events() const { return events_; }

  // Longest first, with their durations as of now.
  [[nodiscard]] std::vector<event::LongWait> ongoing() const;

  // incidents() returns the incidents that the agent has sent, and any others that a Judge finds in
  // these events, if the filter accepts them. `victim` is null unless the incident is only a side
  // effect of another, whose waiter it then is.
  using IncidentFilter = std::function<bool(const event::Incident&, const event::Party* victim)>;
  [[nodiscard]] std::vector<event::Incident> incidents(const IncidentFilter& keeps) const;

  // How far back the events reach.
  [[nodiscard]] std::chrono::seconds span() const;

  // unbroken() is the part of span() since the link to the agent was last down. silence() is the
  // time since the last event, or since the link was last down if that is later.
  [[nodiscard]] std::chrono::seconds unbroken() const;
  [[nodiscard]] std::chrono::seconds silence() const;

  [[nodiscard]] const std::optional<event::Status>& status() const { return status_; }
  [[nodiscard]] const std::string& host() const { return host_; }

 private:
  struct OpenStall {
    Arrival latest;
    // If false, the stall covers several waits in succession, so its duration does not grow with
    // time.
    bool is_one_wait;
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
  bool is_linked_ = false;  // true while the agent is connected and has not said that it stopped
  std::optional<event::Status> status_;
};

}  // namespace lockblame::view
