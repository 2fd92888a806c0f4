#include "agent/trace/pressures.h"

#include <algorithm>
#include <ranges>

namespace lockblame::agent {

void Pressures::add(const bpf::Samples& drained, bpf::Instant listed,
                    std::span<const bpf::Pending> pending) {
  wall_time_.add(std::chrono::steady_clock::now(), drained, listed, pending);
  std::set<cgroup::Id> waiters;
  for (const bpf::Sample& sample : drained) {
    if (sample.waiter) waiters.insert(sample.waiter->cgroup);
  }
  for (const bpf::Pending& wait : pending) {
    if (wait.watched) waiters.insert(wait.cgroup);
  }
  std::erase_if(waiters, [this](cgroup::Id id) { return !wants_watching(id); });
  if (waiters.empty() || may_hang_in_cgroupfs(pending)) return;
  for (const cgroup::Id id : waiters | std::views::take(most_watched_ - watched_.size())) {
    watched_.insert(id);
    errands_.run([files = files_, id, folder = mount_.string() + directory_.find(id)->cgroup_path] {
      files->try_emplace(id, folder, id);
    });
  }
}

bool Pressures::wants_watching(cgroup::Id id) const {
  return id != cgroup::kRootId && watched_.size() < most_watched_ && !watched_.contains(id) &&
         !directory_.find(id)->cgroup_path.empty() && presenter_.is_chosen(id);
}

// To open a file there now would be to join the queue that is being reported.
bool Pressures::may_hang_in_cgroupfs(std::span<const bpf::Pending> pending) const {
  constexpr std::size_t kMostLocksAsked = 16;
  std::set<std::uint64_t> asked;
  return std::ranges::any_of(pending, [&](const bpf::Pending& wait) {
    if (wait.source != bpf::Source::kLock || wait.cpu >= 0 || !asked.insert(wait.what).second)
      return false;
    if (asked.size() > kMostLocksAsked) return true;
    const auto seen = inspector_.inspect(wait);
    return seen && seen->sample.lock &&
           seen->sample.lock->naming.name.find("kernfs") != std::string::npos;
  });
}

// The dead give up their places. So do all but the worst off, once few places are left.
void Pressures::make_room() {
  std::erase_if(watched_, [this](cgroup::Id id) { return !directory_.contains(id); });
  const std::size_t most_kept = most_watched_ * 3 / 4;
  if (watched_.size() <= most_kept) return;
  std::set<cgroup::Id> worst;
  for (const auto& [id, waited] : waited_ | std::views::take(most_kept)) worst.insert(id);
  std::erase_if(watched_, [&](cgroup::Id id) { return !worst.contains(id); });
}

void Pressures::close_window(event::Nanos length) {
  length_ = length;
  const auto waited = wall_time_.take();
  waited_.assign(waited.begin(), waited.end());
  // The root's files speak for the whole host, and its tasks are no one workload.
  std::erase_if(waited_, [this](const auto& each) {
    return each.first == cgroup::kRootId || !presenter_.is_chosen(each.first);
  });
  std::ranges::sort(waited_, std::greater(),
                    [](const auto& each) { return each.second.on_locks + each.second.blocked; });
  const bool any_watched = !watched_.empty();
  make_room();
  readings_ = {};
  if (!any_watched) return;
  readings_ = errands_.run([files = files_, kept = watched_] {
    Readings readings;
    for (auto& [id, each] : *files) readings[id] = each.take();
    std::erase_if(*files, [&](const auto& each) { return !kept.contains(each.first); });
    return readings;
  });
}

bool Pressures::is_complete(event::Nanos patience) const {
  return waited_.empty() || !readings_.valid() || is_ready(readings_, patience);
}

std::vector<event::Pressure> Pressures::take() {
  using enum cgroup::PressureFiles::Resource;
  Readings readings = is_ready(readings_) ? readings_.get() : Readings();
  std::vector<event::Pressure> events;
  for (const auto& [id, waited] : std::exchange(waited_, {})) {
    cgroup::PressureFiles::Times& times = readings[id];
    for (auto& time : times) {
      if (time > length_) time = length_;
    }
    events.push_back({length_,
                      {presenter_.waiting_workload(id)},
                      std::min(waited.on_locks, length_),
                      std::min(waited.blocked, length_),
                      times[kCpu],
                      times[kIo],
                      times[kMemory],
                      times[kThrottled]});
  }
  return events;
}

bool is_worth_an_event(const event::Pressure& pressure) {
  return std::max<std::optional<event::Nanos>>({pressure.lock, pressure.blocking, pressure.cpu,
                                                pressure.io, pressure.memory, pressure.throttled}) >
         pressure.interval / 100;
}

}  // namespace lockblame::agent
