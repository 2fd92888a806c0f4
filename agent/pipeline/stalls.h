#pragma once

#include <map>
#include <random>
#include <span>
#include <vector>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

// Turns long waits into stall events, or into hang events. The waiters of one workload on one lock
// or cause are one stall.
class Stalls {
 public:
  // A window opens this many stalls of like length for anybody. Past that, each workload still
  // gets its own few, up to a limit that bounds the work of one update.
  static constexpr std::size_t kMostOpenedInWindow = 20;
  static constexpr std::size_t kMostShortWithOwnShares = 200;
  static constexpr std::size_t kMostLongWithOwnShares = 2000;
  static constexpr std::size_t kOwnShareOfLong = 4;

  enum class Type { kStall, kHang };

  Stalls(Type type, event::Nanos threshold, const Presenter& presenter, bpf::Inspector& inspector)
      : of_hangs_(type == Type::kHang),
        threshold_(threshold),
        presenter_(presenter),
        inspector_(inspector) {}

  // `pending` is oldest first, and was listed before `finished` was drained.
  std::vector<event::LongWait> update(bpf::Instant now, std::span<const bpf::Pending> pending,
                                      std::span<const bpf::FinishedWait> finished);
  void start_window();

  [[nodiscard]] std::size_t ongoing() const;
  // For each of those that has had an event: how long its oldest wait has lasted, by its id.
  void list_ages(bpf::Instant now, std::map<std::string, event::Nanos>& ages) const;
  // Stalls that had no event for want of room, in all their life or in a whole window.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  static constexpr event::Nanos kFirstGap = std::chrono::seconds(1);

  struct Stall {
    std::uint64_t what = 0;
    cgroup::Id workload = 0;
    std::string id;                      // empty until its first event
    std::optional<bpf::Pending> oldest;  // of the waits over the threshold in this update
    std::optional<bpf::Sample> longest;  // of its finished waits
    std::optional<bpf::Sample> last_seen;
    event::Nanos duration{};
    bpf::Instant next_report;
    event::Nanos gap = kFirstGap;
    bpf::Instant told_start;  // of the wait that the last event told of
    event::Nanos told_age{};  // how long that wait was seen to last
    int deferrals = 0;
    int windows_without_room = 0;
    bool unchosen = false;
    bool inherited = false;
  };

  struct Opened {
    cgroup::Id workload;
    event::Nanos duration;
  };

  struct Update {
    bpf::Instant now;
    std::span<const bpf::Pending> pending;
    std::map<std::uint64_t, std::uint32_t> waiters_of;
    std::vector<event::LongWait> events;
  };

  void take_in(Update& update, std::span<const bpf::FinishedWait> finished);
  [[nodiscard]] bool has_room_for(const Stall& stall) const;
  bool admit(Stall& stall, const bpf::Sample& sample);
  static bool has_news(Stall& stall, bpf::Instant now);
  void add_chain(event::LongWait& event, const bpf::Inspection& first, Update& update);
  [[nodiscard]] std::optional<event::Party> neighbour_in_a_deadlock(
      std::span<const bpf::Inspection> cycle, cgroup::Id waiter) const;
  void add_trail(event::LongWait& event, const bpf::Inspection& last) const;
  void report_ongoing(Stall& stall, Update& update);
  bool report_end(Stall& stall, Update& update);
  [[nodiscard]] event::LongWait describe(const Stall& stall, const bpf::Sample& sample,
                                         Update& update) const;

  bool of_hangs_;
  event::Nanos threshold_;
  const Presenter& presenter_;
  bpf::Inspector& inspector_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Stall> stalls_;  // by workload and what
  std::map<std::string, Opened> opened_;                             // in this window, by id
  std::uint64_t lost_ = 0;
  std::mt19937_64 ids_{std::random_device()()};
};

}  // namespace lockblame::agent
