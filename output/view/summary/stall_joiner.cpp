#include "output/view/summary/stall_joiner.h"

#include <algorithm>

#include "output/view/summary/keys.h"

namespace lockblame::view {
namespace {

// Bounds memory where the ends are missing, as in a file that was filtered.
constexpr std::size_t kMostOpen = 2000;
// More than a day of events, at one a minute.
constexpr std::size_t kMostSightings = 2000;

// Only an ongoing stall tells why its holder is slow, so that is carried over to its end.
event::Stall merge(const event::Stall& earlier, event::Stall later) {
  later.duration = std::max(later.duration, earlier.duration);
  later.waiters = std::max(later.waiters, earlier.waiters);
  if (later.ongoing) return later;
  later.deadlock |= earlier.deadlock;
  const bool same_suspect =
      !later.suspect || (earlier.suspect && earlier.suspect->workload == later.suspect->workload);
  if (!later.holder && same_suspect) later.suspect = earlier.suspect;
  const bool same_holder = later.holder && earlier.holder &&
                           later.holder->workload.cgroup_id == earlier.holder->workload.cgroup_id;
  if (same_holder && later.holder->state.empty()) {
    later.holder->state = earlier.holder->state;
    later.holder->cause = earlier.holder->cause;
  }
  if (later.lock.path.empty()) later.lock.path = earlier.lock.path;
  if (!later.cause) later.cause = earlier.cause;
  if (same_holder && !later.root_cause) later.root_cause = earlier.root_cause;
  return later;
}

}  // namespace

void StallJoiner::add(const event::Event& event, const event::Stall& stall,
                      const Receiver& closed) {
  const std::string id = event.run_id + '\n' + event.host_name + '\n' + stall.id;
  if (!open_.contains(id)) {
    ++count_;
    if (open_.size() == kMostOpen) {
      const auto oldest =
          std::ranges::min_element(open_, {}, [](auto& each) { return each.second.last_seen; });
      closed(std::move(open_.extract(oldest).mapped()));
    }
  }
  StallRecord& record = open_[id];
  record.last_seen = event.timestamp;
  record.stall = merge(record.stall, stall);
  record.host = event.host_name;
  if (record.sightings.size() == kMostSightings) record.sightings.pop_back();
  record.sightings.push_back({event.timestamp, stall.duration, stall.ongoing, stall.deadlock,
                              cell(Key::kHolder, stall.as_row()),
                              stall.root_cause ? workload_name(*stall.root_cause) : ""});
  if (!stall.ongoing) closed(std::move(open_.extract(id).mapped()));
}

}  // namespace lockblame::view
