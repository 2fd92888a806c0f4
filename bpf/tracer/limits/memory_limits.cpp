#include "bpf/tracer/limits/memory_limits.h"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kGapBetweenReadings = 200ms;
// How long a reached limit, or thrashing, still counts as current. It must exceed 2 s. On some
// hosts the agent cannot read the per-CPU counts of refaults (evicted pages that were read in
// again), and the kernel adds them to the cgroup's total only about every 2 s.
constexpr Nanos kRecent = 3s;
// Thrashing is blamed on a limit that was reached within this time. It is long because the kernel
// can free megabytes each time the limit is reached, and a slow disk takes a long while to read
// enough to reach it again.
constexpr Nanos kLongestGapAtALimit = 30s;
constexpr Nanos kUnusedAfter = 10s;
constexpr double kLeastRefaultsASecond = 10;
// A cgroup is thrashing only if refaults (evicted pages that were read in again) are at least this
// share of what it reads. The share is low because the kernel forgets some of the pages that it
// evicted, and can count as few as a third of the real refaults.
constexpr double kLeastShareOfReads = 0.1;

std::uint64_t bytes_in(std::uint64_t pages) {
  return pages * sysconf(_SC_PAGESIZE);
}

// Returns the limit as text, such as "memory.max=25165824". Returns an empty string if there is no
// limit, which the kernel stores as nearly 2^63 bytes.
std::string setting_of(const lb_memory_level& level, bool is_high) {
  const std::uint64_t bytes = bytes_in(is_high ? level.high_pages : level.max_pages);
  if (bytes >= 1ULL << 62) return "";
  return fmt::format("memory.{}={}", is_high ? "high" : "max", bytes);
}

}  // namespace

void MemoryLimits::note_reads(std::uint64_t workload, std::uint64_t bytes) {
  if (const auto found = bytes_read_.find(workload); found != bytes_read_.end())
    found->second += bytes;
}

void MemoryLimits::forget_unused(Instant now) {
  const auto is_unused = [now](const auto& each) {
    return now - each.second.read_at > kUnusedAfter;
  };
  if (std::erase_if(watched_, is_unused) == 0) return;
  std::set<std::uint64_t> workloads;
  for (const auto& [cgroup, watched] : watched_) workloads.insert(workload_of_(cgroup));
  std::erase_if(bytes_read_, [&](const auto& each) { return !workloads.contains(each.first); });
}

void MemoryLimits::compare(Watched& watched, const lb_memory_limits& counts, Instant now) {
  const lb_memory_limits& before = watched.counts;
  // The cgroup and each of its ancestors can have a limit. If several were reached since the last
  // reading, report the one that was reached most often.
  std::uint64_t most_times = 0;
  for (std::size_t i = 0; i < counts.count; ++i) {
    const lb_memory_level& level = counts.levels[i];
    const std::uint64_t over_high = level.times_over_high - before.levels[i].times_over_high;
    const std::uint64_t at_max = level.times_at_max - before.levels[i].times_at_max;
    // On the first reading there are no earlier counts to subtract, so the limit may have been
    // reached long ago. It is then taken as reached only if the cgroup still uses at least half of
    // it.
    const bool is_telling =
        before.count > 0 || level.used_pages >= std::min(level.high_pages, level.max_pages) / 2;
    if (!is_telling || over_high + at_max <= most_times) continue;
    most_times = over_high + at_max;
    watched.reached = {level.cgroup, setting_of(level, over_high > at_max)};
    watched.reached_at = now;
  }
  const std::uint64_t bytes_read = bytes_read_[workload_of_(counts.cgroup)];
  if (before.count > 0 && counts.refaults == before.refaults &&
      now - watched.refaults_changed_at < kRecent)
    return;
  const std::uint64_t refaults = before.count > 0 ? counts.refaults - before.refaults : 0;
  const std::chrono::duration<double> elapsed = now - watched.refaults_changed_at;
  if (static_cast<double>(refaults) >= kLeastRefaultsASecond * elapsed.count() &&
      static_cast<double>(bytes_in(refaults)) >=
          kLeastShareOfReads * static_cast<double>(bytes_read - watched.bytes_read))
    watched.thrashed_at = now;
  watched.bytes_read = bytes_read;
  watched.refaults_changed_at = now;
}

const MemoryLimits::Watched& MemoryLimits::watch(std::uint64_t cgroup, std::uint32_t tid,
                                                 Instant now) {
  Watched& watched = watched_[cgroup];
  if (now - watched.read_at < kGapBetweenReadings) return watched;
  const auto counts = read_(tid);
  // The thread may have ended, or have been moved to another cgroup.
  if (!counts || counts->cgroup != cgroup) return watched;
  compare(watched, *counts, now);
  watched.counts = *counts;
  watched.read_at = now;
  return watched;
}

std::optional<Limit> MemoryLimits::reached_lately(std::uint64_t cgroup, std::uint32_t tid,
                                                  Instant now) {
  const Watched& watched = watch(cgroup, tid, now);
  return now - watched.reached_at < kRecent ? watched.reached : std::nullopt;
}

std::optional<Limit> MemoryLimits::thrashing_under(std::uint64_t cgroup, std::uint32_t tid,
                                                   Instant now) {
  const Watched& watched = watch(cgroup, tid, now);
  const bool thrashes =
      now - watched.thrashed_at < kRecent && now - watched.reached_at < kLongestGapAtALimit;
  return thrashes ? watched.reached : std::nullopt;
}

Limit MemoryLimits::limit_of(std::uint64_t owner, bool is_high, std::uint64_t cgroup,
                             std::uint32_t tid, Instant now) {
  const lb_memory_limits& counts = watch(cgroup, tid, now).counts;
  const auto levels = std::span(counts.levels).first(counts.count);
  const auto level = std::ranges::find(levels, owner, &lb_memory_level::cgroup);
  return {owner, level == levels.end() ? "" : setting_of(*level, is_high)};
}

}  // namespace lockblame::bpf
