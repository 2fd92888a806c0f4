#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bpf/symbols/program.h"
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

  // Each of these returns what has been recorded since it was last called.
  Samples drain_waits();
  std::vector<FinishedWait> drain_long_waits();
  CgroupChanges drain_cgroup_changes();

  // Takes a snapshot of who is waiting for a CPU, if one is due. Call this first whenever the agent
  // wakes, and call it again no later than the time that it returns.
  Instant sample_cpus();
  // Ends a window, and returns the waits for a CPU that its snapshots add up to.
  Samples drain_cpu_waits();

  // The waits in progress, oldest first. Also notes who holds the locks of the older ones, and
  // charges sleeps their time so far, which drain_waits() then gives.
  std::vector<Pending> pending(bool window_over);
  // Charges each lock wait in progress its time so far. Call this at a window's end. The next
  // drain_waits() returns that time.
  void settle(const std::vector<Pending>& waits);
  std::optional<Inspection> inspect(const Pending& wait) override;
  std::optional<Inspection> inspect_thread(std::uint32_t tid) override;
  // Returns the thread's command line and, if asked, its user-space frames. The result is empty
  // while the thread is on a CPU.
  [[nodiscard]] UserSide user_side(std::uint32_t tid, bool with_frames) const;

  [[nodiscard]] TracerLosses losses() const;
  [[nodiscard]] ProbeRuns cost() const;
  // The id of the latest cgroup at each of the settings' paths, or 0.
  [[nodiscard]] std::vector<std::uint64_t> followed_cgroups() const;
  [[nodiscard]] const Abilities& abilities() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockblame::bpf
