// Every metric that the agent serves. `./dev generate` writes the table in
// docs/reference/metrics.md from this file, in this order.
#pragma once

#include <string_view>

namespace lockblame::agent {

struct Metric {
  std::string_view name;
  std::string_view type;
  std::string_view labels;  // their names, with spaces between them
  std::string_view help;
};

namespace metric {

inline constexpr Metric kIncidentSeconds{"lockblame_incident_seconds", "gauge",
                                         "waiter waiter_namespace waiter_pod what culprit suspect",
                                         "How long each ongoing incident has lasted."};
inline constexpr Metric kIncidentShare{
    "lockblame_incident_share", "gauge", "waiter waiter_namespace waiter_pod what culprit suspect",
    "The part of an ongoing incident's duration in which its waiter was held up, from 0 to 1."};
inline constexpr Metric kIncidentInfo{
    "lockblame_incident_info", "gauge",
    "waiter waiter_namespace waiter_pod what culprit suspect culprit_owner deadlock",
    "Always 1. Its labels say who owns an ongoing incident's culprit, and whether it is a "
    "deadlock."};
inline constexpr Metric kIncidents{"lockblame_incidents_total", "counter", "waiter_namespace what",
                                   "Incidents that have begun."};
inline constexpr Metric kBlindSpots{"lockblame_blind_spots", "gauge", "name",
                                    "1 for each sort of wait that this agent cannot see."};
inline constexpr Metric kWaitSeconds{"lockblame_wait_seconds_total", "counter",
                                     "waiter waiter_namespace waiter_pod kind relation",
                                     "Time spent waiting for kernel locks, summed over threads."};
inline constexpr Metric kWaits{"lockblame_waits_total", "counter",
                               "waiter waiter_namespace waiter_pod kind relation",
                               "Waits for kernel locks that have ended."};
inline constexpr Metric kStalls{
    "lockblame_stalls_total", "counter", "waiter waiter_namespace waiter_pod kind relation",
    "Stalls that have begun. Each is counted once, under the relation that it began with."};
inline constexpr Metric kBlameSeconds{
    "lockblame_blame_seconds_total", "counter", "holder waiter lock",
    "Time spent waiting for kernel locks whose holder is known, summed over threads."};
inline constexpr Metric kBlockingSeconds{
    "lockblame_blocking_seconds_total", "counter", "waiter waiter_namespace waiter_pod cause",
    "Time spent waiting for anything but a kernel lock, such as a disk or a CPU, summed over "
    "threads."};
inline constexpr Metric kPressureSeconds{
    "lockblame_pressure_seconds_total", "counter", "waiter waiter_namespace waiter_pod resource",
    "Wall time in which at least one task of the workload was held up. Resources overlap in time, "
    "so never add them up."};
inline constexpr Metric kStuckSeconds{"lockblame_stuck_seconds", "gauge", "waiter what culprit",
                                      "The age of the oldest stall or hang that has not ended."};
inline constexpr Metric kStallsOngoing{"lockblame_stalls_ongoing", "gauge", "",
                                       "Stalls that have not ended."};
inline constexpr Metric kLost{"lockblame_lost_total", "counter", "reason",
                              "What the agent failed to record."};
inline constexpr Metric kProbeSeconds{"lockblame_probe_seconds_total", "counter", "",
                                      "The CPU time that the agent's probes have used."};
inline constexpr Metric kProbeRuns{"lockblame_probe_runs_total", "counter", "",
                                   "How often the agent's probes have run."};
inline constexpr Metric kBuildInfo{
    "lockblame_build_info", "gauge", "version kernel",
    "Always 1. Its labels give the agent's version and the kernel's."};

}  // namespace metric
}  // namespace lockblame::agent
