#pragma once

#include <map>
#include <random>
#include <span>
#include <vector>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

// Turns long waits into stall events (for kernel locks) or hang events (for other causes). All the
// tasks of one workload that wait for the same lock or cause share one stall.
class Stalls {
 public:
  // Limits on how many new stalls are reported in one window. A new stall is reported if fewer than
  // kMostOpenedInWindow have been. Past that, each workload still has its "own share" of one short
  // stall, or kOwnShareOfLong long ones (1 s or more). The two kMost...WithOwnShares limits cap the
  // totals even then, to bound the work. Only stalls of similar or greater length count against a
  // new one: see has_room_for().
  static constexpr std::size_t kMostOpenedInWindow = 20;
  static constexpr std::size_t kMostShortWithOwnShares = 200;
  static constexpr std::size_t kMostLongWithOwnShares = 2000;
  static constexpr std::size_t kOwnShareOfLong = 4;

  enum class LongWaitType { kStall, kHang };

  Stalls(LongWaitType type, event::Nanos threshold, const Presenter& presenter,
         bpf::Inspector& inspector)
      : of_hangs_(type == LongWaitType::kHang),
        threshold_(threshold),
        presenter_(presenter),
        inspector_(inspector) {}

  // Returns the events that are due. `pending` lists the waits in progress, oldest first. The
  // caller must fetch it from the probes before `finished`, so that a wait which ends in between is
  // not missed.
  std::vector<event::LongWait> update(bpf::Instant now, std::span<const bpf::Pending> pending,
                                      std::span<const bpf::FinishedWait> finished);
  void start_window();

  [[nodiscard]] std::size_t ongoing() const;
  // Adds to `ages` the age of the oldest wait of each ongoing stall, by the stall's id. Stalls that
  // have had no event yet are left out.
  void list_ages(bpf::Instant now, std::map<std::string, event::Nanos>& ages) const;
  // The number of stalls that went unreported because of the limits on new stalls in a window, such
  // as kMostOpenedInWindow. A stall counts if it was held back until it ended, or for a whole
  // window.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  static constexpr event::Nanos kFirstGap = std::chrono::seconds(1);

  struct Stall {
    std::uint64_t what = 0;
    cgroup::Id workload = 0;
    std::string id;                      // empty until its first event
    std::optional<bpf::Pending> oldest;  // its oldest wait in progress, if over the threshold
    std::optional<bpf::Sample> longest;  // its longest finished wait
    std::optional<bpf::Sample> last_seen;
    event::Nanos duration{};
    bpf::Instant next_report;
    event::Nanos gap = kFirstGap;
    bpf::Instant told_start;  // the start of the wait that the latest event reported
    event::Nanos told_age{};  // the age of that wait when it was last seen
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
  // Keyed by the workload and by Pending::what, which identifies the lock or cause.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Stall> stalls_;
  // The stalls that had their first event in this window, by id.
  std::map<std::string, Opened> opened_;
  std::uint64_t lost_ = 0;
  std::mt19937_64 ids_{std::random_device()()};
};

}  // namespace lockblame::agent
