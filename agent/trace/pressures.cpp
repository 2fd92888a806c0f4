#include "agent/trace/pressures.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include <fmt/format.h>

#include "output/analysis/judge/thresholds.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using cgroup::PressureFiles;

// The most workloads whose pressure files are kept open. Each open file costs the kernel about 5
// KB.
constexpr std::size_t kMostWatched = 1000;

event::Nanos largest_figure(const WallTime::Waited& waited, const PressureFiles::Times& times) {
  return std::max({waited.on_locks, waited.blocked, std::ranges::max(times).value_or(0s)});
}

// Decides whether a workload's pressure is sent as an event. Nearly every busy workload waits a
// little for a CPU. So if the probes saw no waits, one of the kernel's figures must be large enough
// to keep an incident going. If they did see waits, any figure over 1% of the window is enough. A
// large sum of waiting over all threads is enough too. Without the event's wall time, many threads
// that waited briefly at once would seem to have held the workload up for long.
bool is_worth_an_event(const WallTime::Waited& waited, const PressureFiles::Times& times,
                       event::Nanos length) {
  using namespace analysis::threshold;
  const event::Nanos largest = largest_figure(waited, times);
  if (waited.thread_time == 0s) return largest >= length * (kLimitOrFault * kToGoOn);
  return largest > length / 100 || waited.thread_time >= length * (kBehindOtherWorkloads * kToGoOn);
}

cgroup::Id newest_cgroup_in(cgroup::Directory& directory) {
  cgroup::Id newest = 0;
  for (const auto& each : directory.living()) newest = std::max(newest, each->id);
  return newest;
}

}  // namespace

Pressures::Pressures(PressureOptions options, cgroup::Directory& directory,
                     const Presenter& presenter, bpf::Inspector& inspector)
    : options_(std::move(options)),
      most_watched_(
          std::min(kMostWatched, options_.spare_descriptors / PressureFiles::kDescriptors)),
      has_kernel_pressure_(access("/proc/pressure/cpu", F_OK) == 0),
      directory_(directory),
      presenter_(presenter),
      inspector_(inspector),
      memory_growth_(newest_cgroup_in(directory)) {}

// Returns the top cgroup of the workload that `id` belongs to. If the filters trace only a child
// cgroup and not that top cgroup, the child is treated as a workload of its own.
cgroup::Id Pressures::workload_of(cgroup::Id id) const {
  const cgroup::Id top = presenter_.workload_of(id);
  return top == id || options_.is_traced(*directory_.find(top)) ? top : id;
}

void Pressures::add(const WallTime::Poll& look, bool cgroups_changed) {
  wall_time_.add(look);
  if (cgroups_changed) renewals_due_ = 2;
  if (renewals_due_ == 0 || look.now < next_renewal_ || may_hang_in_cgroupfs(look.pending)) return;
  --renewals_due_;
  renew_watch_list();
}

void Pressures::renew_watch_list() {
  const auto living = directory_.living();
  // Rebuilding the list of workloads goes through all cgroups, so do it less often on a host that
  // has thousands.
  next_renewal_ = std::chrono::steady_clock::now() + 1s * (1 + living.size() / 500);
  const auto is_wanted = [this](const cgroup::Identity& each) {
    return (options_.watches_all || recent_waiters_.contains(each.id)) &&
           options_.is_traced(each) && presenter_.is_chosen(each.id);
  };
  WatchList list = choose_watched(
      living, [this](cgroup::Id id) { return workload_of(id); }, is_wanted, recent_waiters_,
      most_watched_);
  if (list.paths != watched_.paths) {
    const auto job =
        worker_.run([files = files_, paths = list.paths, mount = options_.mount.string()] {
          std::erase_if(*files, [&](const auto& each) { return !paths.contains(each.first); });
          for (const auto& [id, path] : paths) files->try_emplace(id, mount + path, id);
        });
    if (!job.valid()) {
      renewals_due_ = 1;
      return;
    }
  }
  watched_ = std::move(list);
}

// Returns whether a task may be waiting for a kernfs lock, which cgroupfs uses. Opening a pressure
// file could then block on the very lock that is being reported. With too many contended locks to
// check, it assumes the worst.
bool Pressures::may_hang_in_cgroupfs(std::span<const bpf::Pending> pending) const {
  constexpr std::size_t kMostLocksAsked = 16;
  std::set<std::uint64_t> asked;
  return std::ranges::any_of(pending, [&](const bpf::Pending& wait) {
    if (wait.source != bpf::WaitSource::kLock || wait.cpu >= 0 || !asked.insert(wait.what).second)
      return false;
    if (asked.size() > kMostLocksAsked) return true;
    const auto seen = inspector_.inspect(wait);
    return seen && seen->sample.lock &&
           seen->sample.lock->naming.name.find("kernfs") != std::string::npos;
  });
}

void Pressures::close_window(event::Nanos length) {
  length_ = length;
  waited_ = wall_time_.take();
  // The tasks in the root cgroup do not form a single workload, so they get no pressure event.
  std::erase_if(waited_, [this](const auto& each) {
    return each.first == cgroup::kRootId || !presenter_.is_chosen(each.first);
  });
  if (!options_.watches_all || watched_.left_out > 0) {
    const auto waiters = std::views::keys(waited_);
    recent_waiters_ = {waiters.begin(), waiters.end()};
    renewals_due_ = std::max(renewals_due_, 1);
  }
  readings_ = {};
  if (watched_.paths.empty()) return;
  readings_ = worker_.run([files = files_] {
    std::ifstream meminfo("/proc/meminfo");
    Readings readings{.host_memory = parse_host_memory(meminfo)};
    for (auto& [id, each] : *files) readings.of_workloads[id] = each.take();
    return readings;
  });
}

bool Pressures::is_complete(event::Nanos patience) const {
  return !readings_.valid() || is_ready(readings_, patience);
}

std::optional<MemoryGrowth::Taker> Pressures::find_taker_of_memory(const Readings& readings) {
  if (readings.of_workloads.empty()) return std::nullopt;
  std::map<cgroup::Id, std::uint64_t> in_use;
  for (const auto& [id, reading] : readings.of_workloads) {
    if (reading.memory_bytes) in_use[id] = *reading.memory_bytes;
  }
  return memory_growth_.update(std::move(in_use), readings.host_memory, length_);
}

void Pressures::take(const std::function<void(Measured&&)>& receiver) {
  using enum PressureFiles::Figure;
  Readings all = is_ready(readings_) ? readings_.get() : Readings();
  const std::optional<MemoryGrowth::Taker> taker = find_taker_of_memory(all);
  auto& readings = all.of_workloads;
  for (const auto& [id, waited] : waited_) readings.try_emplace(id);
  std::vector<std::pair<event::Nanos, cgroup::Id>> worst_first;
  for (auto& [id, reading] : readings) {
    for (auto& time : reading.times) {
      if (time > length_) time = length_;
    }
    const event::Nanos largest = largest_figure(waited_[id], reading.times);
    if (largest + waited_[id].thread_time > 0s) worst_first.emplace_back(largest, id);
  }
  std::ranges::sort(worst_first, std::greater());
  for (const auto& [largest, id] : worst_first) {
    const auto& [times, has_cpu_limit, memory_bytes] = readings[id];
    const WallTime::Waited& waited = waited_[id];
    std::optional<event::Party> suspect;
    if (taker && taker->workload != id && (times[kMemory] > 0s || waited.blocked > 0s)) {
      suspect = presenter_.other(bpf::SampledParty{
          .cgroup = taker->workload, .basis = event::Basis::kMemory, .share = taker->share});
    }
    receiver({{length_,
               {presenter_.waiting_workload(id)},
               std::min(waited.on_locks, length_),
               std::min(waited.blocked, length_),
               times[kCpu],
               times[kIo],
               times[kMemory],
               times[kThrottled],
               times[kCpuFull],
               times[kThrottled] > 0s ? std::optional(has_cpu_limit) : std::nullopt,
               std::move(suspect)},
              is_worth_an_event(waited, times, length_)});
  }
  waited_.clear();
}

std::string Pressures::blind_spot() const {
  if (!options_.watches_all) return "";
  if (!has_kernel_pressure_)
    return "shortages of memory that show in no wait, unless the kernel is booted with psi=1";
  if (watched_.left_out == 0) return "";
  return fmt::format("shortages of memory that show in no wait, in all but {} workloads",
                     most_watched_);
}

}  // namespace lockblame::agent
