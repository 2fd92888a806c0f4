#pragma once

#include <array>
#include <chrono>
#include <set>
#include <string>

#include "agent/metrics/counter.h"
#include "agent/metrics/short_lived.h"
#include "agent/metrics/stuck.h"

namespace lockblame::agent {

// The agent's Prometheus metrics. They are counted from stall and incident events, and from each
// window's sums of waits (rows). The rows are counted before the small ones are merged for output,
// so the metrics keep their detail.
class Registry {
 public:
  using Instant = Counter::Instant;

  Registry(std::size_t max_series, Counter::IsAlive is_alive);

  // What the agent knows at the moment of a scrape.
  struct Present {
    event::Losses lost;
    event::ProbeCost probes;
    std::size_t ongoing_stalls = 0;
    Stuck::Ages stall_ages;
    std::vector<event::Incident> incidents;
  };

  // `workload` is the id of the topmost cgroup of the waiter's workload. The metric series that
  // this row adds to are kept for at least as long as that cgroup exists.
  void count(const event::Row& row, std::uint64_t workload, Instant now);
  void count(const event::Pressure& pressure, Instant now);
  void count(const event::Event& event, Instant now);

  // Returns the page for /metrics, in Prometheus's text format.
  std::string render(const Present& present, Instant now);

 private:
  void count_stall(const event::LongWait& stall, Instant now);
  void count_incident(const event::Incident& incident, Instant now);
  void expire(Instant now);
  std::array<Counter*, 7> counters();

  Counter::IsAlive is_alive_;
  ShortLived short_lived_{is_alive_};
  Instant next_expiry_;
  Counter wait_seconds_;
  Counter waits_;
  Counter stalls_;
  Counter blame_seconds_;
  Counter blocking_seconds_;
  Counter pressure_seconds_;
  Counter incidents_;
  Stuck stuck_;
  std::set<std::string> ongoing_incidents_;  // their ids
  std::set<std::string> blind_spots_;
  std::string kernel_;
};

}  // namespace lockblame::agent
