#include "agent/trace/status.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "agent/options/nearest.h"

namespace lockblame::agent {
namespace {

event::Nanos cpu_time() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + event::Nanos(used.tv_nsec);
}

// Reads statm because, unlike many files in /proc/PID, it takes no lock such as mmap_lock. The
// agent must not block on a lock that it may have to report.
std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

}  // namespace

event::Status make_status(event::Phase phase, const bpf::Abilities& abilities,
                          const cgroup::Directory::Census& census, const event::Losses& lost) {
  event::Status status{.phase = phase,
                       .version = LOCKBLAME_VERSION,
                       .features = abilities.features,
                       .missing = abilities.missing,
                       .blind_spots = abilities.blind_spots,
                       .unmatched = census.unmatched,
                       .cpu = cpu_time(),
                       .memory_bytes = resident_bytes(),
                       .workloads_known = census.known,
                       .workloads_matched = census.matched,
                       .workloads_unnamed = census.unnamed,
                       .lost = lost,
                       .nearest = nearest_options(census.unmatched, census.selectors)};
  if (!census.blind_spot.empty()) status.blind_spots.push_back(census.blind_spot);
  return status;
}

}  // namespace lockblame::agent
