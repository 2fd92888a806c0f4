#include "cgroup/tree/surveyor.h"

#include "cgroup/mount.h"

namespace lockblame::cgroup {
namespace {

using namespace std::chrono_literals;
using Instant = Table::Instant;

// When Table::find() is asked for an unknown cgroup id, wait this long before scanning for it.
// Usually the cgroup is new, and the kernel's report of its creation is about to arrive.
constexpr auto kStrangerGrace = 250ms;
// The gap after a scan is kRestPerScan times as long as the scan took, within these bounds. So a
// larger tree is scanned less often.
constexpr auto kShortestScanGap = 1s;
constexpr auto kLongestScanGap = 10s;
constexpr int kRestPerScan = 50;

}  // namespace

Surveyor::Surveyor(Sources sources, std::filesystem::path mount, const Table::Limits& limits)
    : sources_(std::move(sources)), mount_(std::move(mount)), table_(limits) {}

void Surveyor::run() {
  in_branch_ = is_branch(mount_);
  const std::string blind_spot = cgroup::blind_spot(mount_);
  with_table([&](Table&, Instant) { blind_spot_ = blind_spot; });
  for (Work work = wait_for_work(); work != Work::kNone; work = wait_for_work()) {
    work == Work::kScan ? scan_tree() : name_due();
  }
}

bool Surveyor::stop(Clock::duration timeout) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  work_.notify_one();
  return rest_.wait_for(lock, timeout, [&] { return stopped_; });
}

void Surveyor::created(Id id, std::string_view path) {
  add(id, path, in_branch_);
}

void Surveyor::rescan() {
  with_table([&](Table&, Instant) { scan_wanted_ = true; });
}

bool Surveyor::wait_until_settled(Clock::duration timeout) {
  std::unique_lock lock(mutex_);
  ++waiting_to_settle_;
  wake_if_needed();
  const bool settled = rest_.wait_for(lock, timeout, [&] {
    return asleep_until_ != Instant::min() && next_scan() == Instant::max() &&
           table_.next_due() > Clock::now();
  });
  --waiting_to_settle_;
  return settled;
}

std::string Surveyor::blind_spot() {
  return with_table([&](Table&, Instant) { return blind_spot_; });
}

// Sleeps until there is work, and returns which. Reading containers' names takes priority over
// scanning the tree, because the runtime soon deletes the file that names a short-lived container.
Surveyor::Work Surveyor::wait_for_work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const Instant now = Clock::now();
    asleep_until_ = Instant::min();
    table_.forget_dead(now);
    if (table_.next_due() <= now) return Work::kName;
    if (next_scan() <= now) return Work::kScan;
    asleep_until_ = next_work();
    rest_.notify_all();
    work_.wait_until(lock, Instant(asleep_until_));
  }
  stopped_ = true;
  rest_.notify_all();
  return Work::kNone;
}

void Surveyor::wake_if_needed() {
  strangers_since_ =
      table_.has_strangers() ? std::min(strangers_since_, Clock::now()) : Instant::max();
  if (next_work() < asleep_until_) work_.notify_one();
}

Instant Surveyor::next_scan() const {
  if (!scan_wanted_ && !table_.has_strangers()) return Instant::max();
  if (waiting_to_settle_ > 0) return {};
  return scan_wanted_ ? earliest_scan_
                      : std::max(earliest_scan_, strangers_since_ + kStrangerGrace);
}

Instant Surveyor::next_work() const {
  return std::min({table_.next_due(), table_.next_expiry(), next_scan()});
}

void Surveyor::add(Id id, std::string_view path, bool relocate) {
  Identity identity = identify_path(path);
  identity.id = id;
  identity.pending |= relocate;
  if (id == kRootId && root_is_shared(mount_)) identity.workload_key.clear();
  with_table([&](Table& table, Instant now) { table.add(std::move(identity), now); });
}

void Surveyor::scan_tree() {
  const Instant start = with_table([&](Table&, Instant now) {
    scan_wanted_ = false;
    return now;
  });
  std::vector<Sighting> tree = scan(mount_);
  if (tree.empty()) tree.push_back({kRootId, "/"});
  for (const Sighting& seen : tree) {
    const bool known =
        with_table([&](Table& table, Instant now) { return table.confirm(seen, now); });
    if (!known) add(seen.id, seen.path, false);
  }
  with_table([&](Table& table, Instant now) {
    table.remove_unseen(start, now);
    earliest_scan_ = now + std::clamp<Clock::duration>((now - start) * kRestPerScan,
                                                       kShortestScanGap, kLongestScanGap);
  });
}

void Surveyor::name_due() {
  Namer namer(sources_);
  for (const Sighting& due :
       with_table([](Table& table, Instant now) { return table.take_due(now); })) {
    if (stopping_) return;
    const auto moved = in_branch_ ? path_in_branch(mount_, due) : std::nullopt;
    Naming naming = namer.name(moved.value_or(due.path));
    with_table([&](Table& table, Instant now) { table.set_names(due.id, std::move(naming), now); });
  }
}

}  // namespace lockblame::cgroup
