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

// Running counts.
struct TracerLosses {
  std::uint64_t waits = 0;
  std::uint64_t rows = 0;
  std::uint64_t stacks = 0;
  std::uint64_t long_waits = 0;
  std::uint64_t histories = 0;
};

// Since the start. The time is estimated from a sample of the runs.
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

// The attached probes. Only the constructor can block. Drain it about ten times a second.
class Tracer : public Inspector {
 public:
  // Throws CannotTrace.
  Tracer(const TracerSettings& settings, RunElsewhere run_elsewhere, WorkloadOf workload_of);
  ~Tracer() override;

  // What has finished since the last call.
  Samples drain_waits();
  std::vector<FinishedWait> drain_long_waits();
  CgroupChanges drain_cgroup_changes();

  // Looks at who is waiting for a CPU, if that is due. Call it first whenever the agent wakes, and
  // again by the time that it gives.
  Instant sample_cpus();
  // Ends a window of those looks.
  Samples drain_cpu_waits();

  // The waits in progress, oldest first. Also notes who holds the locks of the older ones, and
  // charges sleeps their time so far, which drain_waits() then gives.
  std::vector<Pending> pending(bool window_over);
  // Charges the waits for locks their time so far, at a window's end. drain_waits() gives that too.
  void settle(const std::vector<Pending>& waits);
  std::optional<Inspection> inspect(const Pending& wait) override;
  std::optional<Inspection> inspect_thread(std::uint32_t tid) override;
  // Empty while the thread is on a CPU.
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
