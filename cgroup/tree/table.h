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

// The cgroups by id, and which are due to be named. It reads no file and no clock.
class Table {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;

  struct Limits {
    Clock::duration keep_dead = std::chrono::minutes(5);
    std::size_t max_dead = 2048;
    // Past this many, a cgroup is taken in only once find() has asked for it.
    std::size_t max_cgroups = 20'000;
  };

  struct KnownCgroup {
    std::shared_ptr<const Identity> identity;
    bool dead = false;
    bool unnamed = false;
  };

  explicit Table(const Limits& limits) : limits_(limits) {}

  // Takes in what a path tells. One that is `pending` is due to be named.
  void add(Identity identity, Time now);
  void remove(Id id, Time now);

  // Never null. Asking makes an unknown cgroup a stranger, and old names due again.
  std::shared_ptr<const Identity> find(Id id, Time now);

  // Whether a scan has nothing to add about this cgroup. Either way, it counts as seen.
  bool confirm(const Sighting& seen, Time now);
  // Buries what nothing has added or confirmed since a scan began.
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
  struct Entry : KnownCgroup {
    Time seen;
    Time stale = Time::max();  // from when using the names has them read again
    std::optional<Time> due;
    Source source = Source::kPath;
    int failures = 0;
  };

  Entry& stranger(Id id, Time now);
  void schedule(Id id, Entry& entry, Time when);
  void erase(Id id);
  [[nodiscard]] std::vector<Id> ancestors_of(const std::string& path) const;

  Limits limits_;
  std::unordered_map<Id, Entry> entries_;
  std::unordered_map<std::string, Id> ids_by_path_;  // the latest to have each
  std::set<Id> strangers_;                           // asked for, with no path yet
  std::set<std::pair<Time, Id>> due_;
  std::deque<std::pair<Time, Id>> dead_;  // oldest first
};

}  // namespace lockblame::cgroup
