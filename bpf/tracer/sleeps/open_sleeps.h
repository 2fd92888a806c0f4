#pragma once

#include "bpf/tracer/disks/disk_users.h"
#include "bpf/tracer/sleeps/looping_calls.h"
#include "bpf/tracer/sleeps/marks.h"
#include "bpf/tracer/sleeps/scheduler_clock.h"
#include "bpf/tracer/sleeps/sleeper_scan.h"

namespace lockblame::bpf {

// Follows the sleeps in progress. Each sleep that a scan finds is explained and given a mark (see
// marks.h), and its time is then charged at each look for as long as it lasts.
class OpenSleeps {
 public:
  OpenSleeps(Probes& probes, const Names& names, Explainer& explainer, Explanations& explanations,
             const DiskUsers& disk_users);

  // The probes time sleeps from this call on.
  void start() { clock_.start(); }

  // Adds the sleeps that can be hangs to `pending`. Adds the time that the followed sleeps have
  // lasted since the last look to `samples`.
  void look(Instant now, bool window_over, std::vector<Pending>& pending, Samples& samples);
  // Returns the followed sleeps that have ended since the last call, and that lasted long enough to
  // be a hang.
  std::vector<FinishedWait> take_finished() { return std::exchange(finished_, {}); }
  std::optional<Inspection> inspect(const Pending& wait);

  // Counts the sleeps for which there was no room for a mark, or whose wake-up was missed.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  struct FollowedSleep {
    BlockedTask task;  // task.explanation is LB_NOT_BLOCKED if the task is idle
    std::uint64_t switches = 0;
    Marks::Slot slot = 0;
    bool is_in_a_loop = false;
    bool is_in_last_scan = true;
    bool is_frozen = false;
    bool is_untimed = false;  // see LB_UNTIMED
    Instant asleep_since;
    Instant followed_since;
    Instant last_seen;      // when the task was last seen in this sleep
    Instant counted_until;  // when the wait last changed from counted to meant
    Instant next_explanation;
  };
  using FollowedSleeps = std::map<std::uint32_t, FollowedSleep>;  // by thread

  void scan(Instant now, bool window_over);
  void follow_new_sleeps(Instant now, bool window_over);
  void follow(const lb_sleep& sleep, Marks::Slot slot, Instant now);
  [[nodiscard]] bool is_still_in(Address task, std::uint64_t switches) const;
  // Null if the sleep is idle or meant, so that its time does not count.
  const Explanation* counted_as(const FollowedSleep& sleep, Instant now);
  void change_explanation(FollowedSleep& sleep, std::uint32_t number, Instant now);
  void explain_again(FollowedSleep& sleep, Instant now);
  void explain_again_where_due(Instant now);
  void note_end(const FollowedSleep& sleep, const Explanation& why, Instant end);
  FollowedSleeps::iterator end(FollowedSleeps::iterator sleep, Instant now);
  void charge(Instant now, std::vector<Pending>& pending, Samples& samples);

  Probes& probes_;
  const Names& names_;
  Explainer& explainer_;
  Explanations& explanations_;
  const DiskUsers& disk_users_;
  SchedulerClock clock_{probes_};
  SleeperScan scans_{probes_};
  Marks marks_{probes_.mark_buckets, probes_.marks};
  LoopingCalls calls_;
  FollowedSleeps followed_;
  std::vector<lb_sleep> new_sleeps_;  // found by the last scan, and not followed yet
  std::vector<FinishedWait> finished_;
  // One sample for each untimed sleep that has ended since the last look. The agent has to count
  // these sleeps itself, because the probes do not see their wake-ups.
  Samples counts_;
  // How many sleeps had no room for a mark in the last scan, and in the scan before it.
  std::size_t without_room_ = 0;
  std::size_t without_room_before_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace lockblame::bpf
