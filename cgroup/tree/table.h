#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "cgroup/namer.h"
#include "cgroup/tree/scan.h"

namespace lockblame::cgroup {

// The known cgroups by id, and when each is due to have its names read. It reads no file and no
// clock: the caller passes in the time.
class Table {
 public:
  using Clock = std::chrono::steady_clock;
  using Instant = Clock::time_point;

  struct Limits {
    Clock::duration keep_dead = std::chrono::minutes(5);
    std::size_t max_dead = 2048;
    // Once this many cgroups are alive, add() ignores a new one unless find() has asked for it.
    std::size_t max_cgroups = 20'000;
  };

  struct KnownCgroup {
    // If the cgroup is dead, this can have the id of an earlier cgroup at the same path.
    std::shared_ptr<const Identity> identity;
    bool dead = false;
    bool unnamed = false;
  };

  explicit Table(const Limits& limits) : limits_(limits) {}

  // Adds a cgroup with the identity that its path gives. If that identity is `pending` (a runtime's
  // files may have better names), the next take_due() returns the cgroup.
  void add(Identity identity, Instant now);
  void remove(Id id, Instant now);

  // Gives a cgroup's identity, which is never null. An unknown id is noted as a "stranger", which
  // makes the Surveyor scan the cgroup tree to find its path. If a known cgroup's names are stale,
  // they become due to be read again.
  std::shared_ptr<const Identity> find(Id id, Instant now);

  // Notes that a scan saw this cgroup. It returns true if the cgroup is already known under this
  // path, and false if the caller must add() it.
  bool confirm(const Sighting& seen, Instant now);
  // Marks as dead every cgroup that has not been added or confirmed since `scan_start`.
  void remove_unseen(Instant scan_start, Instant now);

  std::vector<Sighting> take_due(Instant now);
  void set_names(Id id, Naming naming, Instant now);
  void forget_dead(Instant now);

  bool contains(Id id) const;
  bool has_strangers() const { return !strangers_.empty(); }
  // When take_due() or forget_dead() will next have something to do.
  Instant next_due() const;
  Instant next_expiry() const;
  std::vector<KnownCgroup> rows() const;

 private:
  struct TrackedCgroup : KnownCgroup {
    Instant seen;
    Instant stale = Instant::max();  // after this time, find() has the names read again
    std::optional<Instant> due;
    Source source = Source::kPath;
    int failures = 0;
  };

  struct CgroupsAtPath {
    Id newest = 0;
    std::shared_ptr<const Identity> last_dead;
  };

  TrackedCgroup& stranger(Id id, Instant now);
  void schedule(Id id, TrackedCgroup& entry, Instant when);
  void share_identity_if_dead(Id id, TrackedCgroup& entry);
  void erase(Id id);
  [[nodiscard]] std::vector<Id> ancestors_of(const std::string& path) const;

  Limits limits_;
  std::unordered_map<Id, TrackedCgroup> entries_;
  std::unordered_map<std::string, CgroupsAtPath> paths_;
  std::set<Id> strangers_;  // asked for by find(), but with no path yet
  std::set<std::pair<Instant, Id>> due_;
  std::deque<std::pair<Instant, Id>> dead_;  // oldest first
};

}  // namespace lockblame::cgroup
