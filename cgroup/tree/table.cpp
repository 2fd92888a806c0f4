#include "cgroup/tree/table.h"

namespace lockblame::cgroup {
namespace {

using namespace std::chrono_literals;

// When to read a cgroup's names again. A missing name is retried at doubling gaps for about 13 s.
// After that it is retried only when find() asks for the cgroup, and at most every 5 s. A name that
// was found may change in a rename, so it too is read again when find() asks, at most every 60 s.
// On an idle host nothing calls find(), so nothing is read.
constexpr auto kFirstRetry = 100ms;
constexpr int kTimedRetries = 7;
constexpr auto kMissingFreshFor = 5s;
constexpr auto kFreshFor = 60s;

std::shared_ptr<const Identity> only_id(Id id, bool pending) {
  Identity identity{{.name = "cgroup:" + std::to_string(id)}, id};
  identity.pending = pending;
  return std::make_shared<const Identity>(std::move(identity));
}

Identity with_id(Identity identity, Id id) {
  identity.id = id;
  return identity;
}

}  // namespace

void Table::add(Identity identity, Instant now) {
  const Id id = identity.id;
  if (entries_.size() - dead_.size() >= limits_.max_cgroups && !entries_.contains(id)) return;
  TrackedCgroup& entry = entries_[id];
  entry.seen = now;
  if (entry.identity && entry.identity->cgroup_path == identity.cgroup_path) return;
  if (identity.pending) schedule(id, entry, now);
  if (entry.identity) paths_.erase(entry.identity->cgroup_path);
  paths_[identity.cgroup_path].newest = id;
  identity.ancestors = ancestors_of(identity.cgroup_path);
  entry.identity = std::make_shared<const Identity>(std::move(identity));
  entry.source = Source::kPath;
  strangers_.erase(id);
}

// An unknown id is recorded as dead too. Otherwise a scan that is under way could still report the
// cgroup, and it would be added as alive.
void Table::remove(Id id, Instant now) {
  TrackedCgroup& entry = entries_[id];
  if (entry.dead) return;
  if (!entry.identity || strangers_.erase(id) != 0) entry.identity = only_id(id, false);
  entry.dead = true;
  share_identity_if_dead(id, entry);
  dead_.emplace_back(now + limits_.keep_dead, id);
  forget_dead(now);
}

std::shared_ptr<const Identity> Table::find(Id id, Instant now) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    const bool worth_a_scan = id != 0 && strangers_.size() < limits_.max_dead;
    return worth_a_scan ? stranger(id, now).identity : only_id(id, false);
  }
  TrackedCgroup& entry = found->second;
  if (entry.identity->id != id)
    entry.identity = std::make_shared<const Identity>(with_id(*entry.identity, id));
  if (now >= entry.stale && !entry.due) schedule(id, entry, now);
  return entry.identity;
}

bool Table::confirm(const Sighting& seen, Instant now) {
  const auto found = entries_.find(seen.id);
  if (found == entries_.end()) return false;
  found->second.seen = now;
  return found->second.identity->cgroup_path == seen.path;
}

void Table::remove_unseen(Instant scan_start, Instant now) {
  std::vector<Id> gone;
  for (const auto& [id, entry] : entries_) {
    if (!entry.dead && entry.seen < scan_start) gone.push_back(id);
  }
  for (const Id id : gone) remove(id, now);
}

std::vector<Sighting> Table::take_due(Instant now) {
  std::vector<Sighting> batch;
  for (; next_due() <= now; due_.erase(due_.begin())) {
    TrackedCgroup& entry = entries_.at(due_.begin()->second);
    entry.due.reset();
    entry.stale = Instant::max();
    batch.push_back({due_.begin()->second, entry.identity->cgroup_path});
  }
  return batch;
}

void Table::set_names(Id id, Naming naming, Instant now) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  TrackedCgroup& entry = found->second;
  entry.stale = now + (naming.unnamed ? kMissingFreshFor : kFreshFor);
  // Names are never replaced by those from a worse source. A runtime deletes its file when the
  // container ends, and the container must keep its name after that.
  if (naming.source < entry.source) return;
  naming.identity.id = id;
  naming.identity.ancestors = entry.identity->ancestors;
  entry.identity = std::make_shared<const Identity>(std::move(naming.identity));
  share_identity_if_dead(id, entry);
  entry.source = naming.source;
  entry.unnamed = naming.unnamed;
  if (entry.unnamed && entry.failures < kTimedRetries) {
    schedule(id, entry, now + kFirstRetry * (1 << entry.failures++));
  }
}

void Table::forget_dead(Instant now) {
  for (; dead_.size() > limits_.max_dead || next_expiry() <= now; dead_.pop_front()) {
    erase(dead_.front().second);
  }
}

bool Table::contains(Id id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() && !found->second.dead && !strangers_.contains(id);
}

Table::Instant Table::next_due() const {
  return due_.empty() ? Instant::max() : due_.begin()->first;
}

Table::Instant Table::next_expiry() const {
  return dead_.empty() ? Instant::max() : dead_.front().first;
}

std::vector<Table::KnownCgroup> Table::rows() const {
  std::vector<KnownCgroup> rows;
  rows.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) rows.push_back(static_cast<const KnownCgroup&>(entry));
  return rows;
}

Table::TrackedCgroup& Table::stranger(Id id, Instant now) {
  strangers_.insert(id);
  TrackedCgroup& entry = entries_[id];
  entry.identity = only_id(id, true);
  entry.seen = now;
  return entry;
}

void Table::schedule(Id id, TrackedCgroup& entry, Instant when) {
  if (entry.due) due_.erase({*entry.due, id});
  entry.due = when;
  due_.emplace(when, id);
}

// A cgroup that is created and removed in a loop would leave thousands of identities that differ
// only in their ids. So they share one, and find() gives each its own id back.
void Table::share_identity_if_dead(Id id, TrackedCgroup& entry) {
  const auto path = paths_.find(entry.identity->cgroup_path);
  if (!entry.dead || entry.identity->pending || path == paths_.end()) return;
  std::shared_ptr<const Identity>& last = path->second.last_dead;
  if (last && with_id(*last, id) == *entry.identity) entry.identity = last;
  last = entry.identity;
}

void Table::erase(Id id) {
  const auto found = entries_.find(id);
  if (found->second.due) due_.erase({*found->second.due, id});
  const auto latest = paths_.find(found->second.identity->cgroup_path);
  if (latest != paths_.end() && latest->second.newest == id) paths_.erase(latest);
  entries_.erase(found);
}

std::vector<Id> Table::ancestors_of(const std::string& path) const {
  constexpr std::size_t kMost = 32;
  std::vector<Id> ids;
  for (std::size_t end = path.find('/', 1); end != std::string::npos && ids.size() < kMost;
       end = path.find('/', end + 1)) {
    const auto found = paths_.find(path.substr(0, end));
    if (found == paths_.end()) break;
    ids.push_back(found->second.newest);
  }
  return ids;
}

}  // namespace lockblame::cgroup
