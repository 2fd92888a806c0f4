#pragma once

#include <array>
#include <chrono>
#include <string>

#include "agent/metrics/counter.h"
#include "agent/metrics/stuck.h"

namespace lockblame::agent {

// The agent's metrics, counted from rows before folding and from stalls.
class Registry {
 public:
  using Time = Counter::Time;

  Registry(std::size_t max_series, Counter::IsAlive is_alive);

  void count(const event::Contention& row, Time now);
  void count(const event::Pressure& pressure, Time now);
  void count(const event::Event& event, Time now);

  // In Prometheus's text format.
  std::string render(const event::Losses& lost, const event::ProbeCost& probes,
                     std::size_t ongoing_stalls, Time now);

 private:
  void count_stall(const event::Stall& stall, Time now);
  void expire(Time now);
  std::array<Counter*, 6> counters();

  Counter::IsAlive is_alive_;
  Time next_expiry_;
  Counter wait_seconds_;
  Counter waits_;
  Counter stalls_;
  Counter blame_seconds_;
  Counter blocking_seconds_;
  Counter pressure_seconds_;
  Stuck stuck_;
  std::string kernel_;
};

}  // namespace lockblame::agent
