#include "agent/trace/memory_growth.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "output/analysis/judge/thresholds.h"

namespace lockblame::agent {
namespace {

// The host is short once less than this share of its memory is available.
constexpr double kShortShare = 0.1;
// A workload is suspected of causing a shortage only if its memory use has grown by at least this
// share of the host's memory.
constexpr double kLeastGrowth = 0.1;
// While the host has enough memory, a workload's growth fades with this half-life, so that its new
// size gradually counts as its usual size.
constexpr std::chrono::duration<double> kHalfLifeOfGrowth = std::chrono::hours(1);

}  // namespace

HostMemory parse_host_memory(std::istream& text) {
  HostMemory memory;
  std::string label;
  for (std::uint64_t kibibytes = 0; text >> label >> kibibytes;) {
    if (label == "MemTotal:") memory.total_bytes = kibibytes * 1024;
    if (label == "MemAvailable:") memory.available_bytes = kibibytes * 1024;
    text.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return memory;
}

std::optional<MemoryGrowth::Taker> MemoryGrowth::update(std::map<cgroup::Id, std::uint64_t> in_use,
                                                        const HostMemory& host,
                                                        event::Nanos window) {
  // Memory that no tracked workload accounts for, such as the kernel's, is counted under the root
  // cgroup. The root is never named as the suspect. It is tracked so that, when it is what has
  // grown, a workload that has grown less does not get the blame.
  std::uint64_t rest = host.total_bytes - std::min(host.available_bytes, host.total_bytes);
  for (const auto& [workload, bytes] : in_use) rest -= std::min(rest, bytes);
  in_use[cgroup::kRootId] = rest;
  const auto total = static_cast<double>(host.total_bytes);
  const bool is_short = static_cast<double>(host.available_bytes) < kShortShare * total;
  const double kept = is_short ? 1 : std::exp2(-window / kHalfLifeOfGrowth);
  std::erase_if(usual_bytes_, [&](const auto& each) { return !in_use.contains(each.first); });
  cgroup::Id first = 0;
  double most = 0;
  double all = 0;
  for (const auto& [workload, bytes] : in_use) {
    const auto now = static_cast<double>(bytes);
    double& usual =
        usual_bytes_.try_emplace(workload, workload > newest_at_start_ ? 0 : now).first->second;
    const double growth = std::max(now - usual, 0.0) * kept;
    usual = now - growth;
    all += growth;
    if (growth > most) std::tie(first, most) = std::pair(workload, growth);
  }
  if (!is_short || first == cgroup::kRootId || most < kLeastGrowth * total ||
      most < analysis::threshold::kClearLead * all)
    return std::nullopt;
  return Taker{first, std::round(100 * most / all) / 100};
}

}  // namespace lockblame::agent
