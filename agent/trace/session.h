#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "agent/options/run_options.h"
#include "output/event/event.h"

namespace lockblame::agent {

// A live trace. It owns the probes, looks up the workloads' names, turns waits into events and
// finds incidents. The caller drives it by calling poll().
class Session {
 public:
  struct SessionListener {
    std::function<void(const event::Event&)> on_event;
    // Optional: receives each of a window's sums of waits, before the small ones are merged for
    // output. `workload` is the topmost cgroup of the waiter's workload.
    std::function<void(const event::Row&, std::uint64_t workload)> on_row;
    // Optional: each workload's pressure, however small.
    std::function<void(const event::Pressure&)> on_pressure;
    // Optional: how many events the sinks have dropped, for `status`.
    std::function<std::uint64_t()> lost_events;
    // Optional: the names of the sinks that cannot deliver events at the moment, for `status`.
    std::function<std::vector<std::string>()> failing_sinks;
  };

  // Attaches the probes and sends the `started` status. Throws std::invalid_argument for a bad
  // option, and bpf::CannotTrace where the host does not allow tracing.
  Session(const TraceOptions& options, SessionListener listener);
  ~Session();

  // Sends what is due, without blocking. Returns when to call it again.
  std::chrono::steady_clock::time_point poll();

  // Sends the last window and the `stopped` status.
  void finish();

  [[nodiscard]] event::Losses losses() const;
  [[nodiscard]] event::ProbeCost probe_cost() const;
  [[nodiscard]] std::size_t ongoing_stalls() const;
  // How long the oldest wait of each ongoing stall or hang has lasted, by its id.
  [[nodiscard]] std::map<std::string, event::Nanos> stall_ages() const;
  [[nodiscard]] std::vector<event::Incident> ongoing_incidents() const;
  [[nodiscard]] bool has_cgroup(std::uint64_t id) const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockblame::agent
