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
  using Time = Clock::time_point;

  struct Limits {
    Clock::duration keep_dead = std::chrono::minutes(5);
    std::size_t max_dead = 2048;
    // Once this many cgroups are alive, add() ignores a new one unless find() has asked for it.
    std::size_t max_cgroups = 20'000;
  };

  struct KnownCgroup {
    std::shared_ptr<const Identity> identity;
    bool dead = false;
    bool unnamed = false;
  };

  explicit Table(const Limits& limits) : limits_(limits) {}

  // Adds a cgroup with the identity that its path gives. If that identity is `pending` (a runtime's
  // files may have better names), the next take_due() returns the cgroup.
  void add(Identity identity, Time now);
  void remove(Id id, Time now);

  // Gives a cgroup's identity, which is never null. An unknown id is noted as a "stranger", which
  // makes the Surveyor scan the cgroup tree to find its path. If a known cgroup's names are stale,
  // they become due to be read again.
  std::shared_ptr<const Identity> find(Id id, Time now);

  // Notes that a scan saw this cgroup. It returns true if the cgroup is already known under this
  // path, and false if the caller must add() it.
  bool confirm(const Sighting& seen, Time now);
  // Marks as dead every cgroup that has not been added or confirmed since `scan_start`.
  void remove_unseen(Time scan_start, Time now);

  std::vector<Sighting> take_due(Time now);
  void set_names(Id id, Naming naming, Time now);
  void forget_dead(Time now);

  bool contains(Id id) const;
  bool has_strangers() const { return !strangers_.empty(); }
  // When take_due() or forget_dead() will next have something to do.
  Time next_due() const;
  Time next_expiry() const;
  std::vector<KnownCgroup> rows() const;

 private:
  struct TrackedCgroup : KnownCgroup {
    Time seen;
    Time stale = Time::max();  // after this time, find() has the names read again
    std::optional<Time> due;
    Source source = Source::kPath;
    int failures = 0;
  };

  TrackedCgroup& stranger(Id id, Time now);
  void schedule(Id id, TrackedCgroup& entry, Time when);
  void erase(Id id);
  [[nodiscard]] std::vector<Id> ancestors_of(const std::string& path) const;

  Limits limits_;
  std::unordered_map<Id, TrackedCgroup> entries_;
  std::unordered_map<std::string, Id> ids_by_path_;  // the newest cgroup at each path
  std::set<Id> strangers_;                           // asked for by find(), but with no path yet
  std::set<std::pair<Time, Id>> due_;
  std::deque<std::pair<Time, Id>> dead_;  // oldest first
};

}  // namespace lockblame::cgroup
