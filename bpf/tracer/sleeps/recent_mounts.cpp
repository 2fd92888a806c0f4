#include "bpf/tracer/sleeps/recent_mounts.h"

#include <algorithm>

namespace lockblame::bpf {

std::optional<ServedMount> RecentMounts::awaited_by(const Places& places, const SavedTask& task,
                                                    CauseKind kind, Instant now) {
  constexpr std::size_t kMostAnswers = 64;
  if (now - answers_since_ > std::chrono::seconds(1) || answers_.size() == kMostAnswers) {
    answers_.clear();
    answers_since_ = now;
  }
  const Address file = task.sleeper.sleep.storage != 0 ? task.call_objects.files[0] : 0;
  const std::array<Address, 2> certain{places.as("file", file).at("f_path.mnt").number(),
                                       task.call_objects.searched_mount};
  const auto known = std::ranges::find_if(answers_, [&](const RecentMount& each) {
    const bool is_on_its_stack = each.place_on_stack < task.words.size() &&
                                 task.words[each.place_on_stack] == each.mount.address;
    return each.cgroup == task.actor.cgroup && each.frames == task.frames &&
           each.certain == certain &&
           (is_on_its_stack || std::ranges::count(certain, each.mount.address) > 0);
  });
  if (known != answers_.end()) return known->mount;
  auto mount = awaited_mount(places, task.stack_words(), certain, kind);
  if (!mount) return mount;
  const std::size_t place = std::ranges::find(task.words, mount->address) - task.words.begin();
  answers_.push_back({task.actor.cgroup, task.frames, certain, place, *mount});
  return mount;
}

}  // namespace lockblame::bpf
