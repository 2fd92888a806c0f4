#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bpf/symbols/program.h"
#include "bpf/tracer/finished_waits.h"
#include "bpf/tracer/sample.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

struct CgroupChange {
  std::uint64_t id = 0;
  bool created = false;
  std::string path;
};

struct CgroupChanges {
  std::vector<CgroupChange> changes;
  bool incomplete = false;
};

// Counts of what has been lost since the tracer started.
struct TracerLosses {
  std::uint64_t waits = 0;
  std::uint64_t rows = 0;
  std::uint64_t stacks = 0;
  std::uint64_t long_waits = 0;
  std::uint64_t histories = 0;
};

// How often the probes have run since the tracer started, and for how long. The time is estimated
// from a sample of the runs.
struct ProbeRuns {
  std::uint64_t runs = 0;
  Nanos time{};
};

struct Abilities {
  std::vector<std::string> features;
  std::vector<std::string> missing;
  std::vector<std::string> blind_spots;
};

// What a task was doing in user space.
struct UserSide {
  std::string command_line;
  std::vector<UserFrame> frames;
};

// Loads and attaches the probes, and turns what they record into samples. Only the constructor can
// block. Call the drain methods about ten times a second.
class Tracer : public Inspector {
 public:
  // Throws CannotTrace.
  Tracer(const TracerSettings& settings, RunElsewhere run_elsewhere, WorkloadOf workload_of);
  ~Tracer() override;

  // Each of these gives what has been recorded since it was last called. drain_waits() hands over
  // each sample as soon as it is decoded, because all of them together can take megabytes.
  void drain_waits(const SampleReceiver& receiver);
  FinishedWaits drain_long_waits();
  CgroupChanges drain_cgroup_changes();

  // Takes a snapshot of who is waiting for a CPU, if one is due. Call this first whenever the agent
  // wakes, and call it again no later than the time that it returns.
  Instant sample_cpus();
  // Call this at the end of each reporting window. Returns the waits for a CPU in that window, as
  // estimated from the snapshots that sample_cpus() took.
  Samples drain_cpu_waits();

  // Returns the waits in progress, oldest first. It also records who holds the lock in lock waits
  // older than 20 ms. For waits on other things than locks, it counts the time that has passed
  // since the last call, and the next drain_waits() returns that time.
  std::vector<Pending> pending(bool window_over);
  // Counts the time that each lock wait in progress has lasted and that was not counted before. The
  // next drain_waits() returns that time. Call this at the end of each reporting window, so that a
  // long wait shows in every window that it spans.
  void settle(const std::vector<Pending>& waits);
  std::optional<Inspection> inspect(const Pending& wait) override;
  std::optional<Inspection> inspect_thread(std::uint32_t tid) override;
  // Returns the thread's command line and, if asked, its user-space frames. The result is empty
  // while the thread is on a CPU.
  [[nodiscard]] UserSide user_side(std::uint32_t tid, bool with_frames) const;

  [[nodiscard]] TracerLosses losses() const;
  [[nodiscard]] ProbeRuns cost() const;
  // For each of TracerSettings::paths, gives the id of the cgroup that was last seen at that path,
  // or 0 if there has been none.
  [[nodiscard]] std::vector<std::uint64_t> followed_cgroups() const;
  [[nodiscard]] const Abilities& abilities() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockblame::bpf
