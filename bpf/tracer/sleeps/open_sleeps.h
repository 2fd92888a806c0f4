#pragma once

#include "bpf/tracer/disks/disk_users.h"
#include "bpf/tracer/sleeps/looping_calls.h"
#include "bpf/tracer/sleeps/marks.h"
#include "bpf/tracer/sleeps/scheduler_clock.h"
#include "bpf/tracer/sleeps/sleeper_scan.h"

namespace lockblame::bpf {

// Follows the sleeps in progress, so that a long sleep is reported before it ends. A scan of all
// tasks finds them. The agent works out each one's cause, and notes it in a table that the probes
// read at the wake-up (see marks.h). Each call of look() then counts the time slept since the last.
class OpenSleeps {
 public:
  OpenSleeps(Probes& probes, const Names& names, Explainer& explainer, Explanations& explanations,
             const DiskUsers& disk_users);

  // Makes the probes start timing sleeps.
  void start() { clock_.start(); }

  // Call this about ten times a second. It adds the sleeps in progress that are of a kind that can
  // be a hang to `pending`. It adds the time slept since the last call to `samples`.
  void look(Instant now, bool window_over, std::vector<Pending>& pending, Samples& samples);
  // Returns the followed sleeps that have ended since the last call, and that lasted long enough to
  // be a hang.
  std::vector<FinishedWait> take_finished() { return std::exchange(finished_, {}); }
  std::optional<Inspection> inspect(const Pending& wait);

  // Counts the sleeps that could not be followed because the table of marks (marks.h) was full, and
  // those whose wake-up the probes missed.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  struct FollowedSleep {
    BlockedTask task;  // task.explanation is LB_NOT_BLOCKED if the task is idle
    std::uint64_t switches = 0;
    Marks::Slot slot = 0;
    bool is_in_a_loop = false;
    bool is_in_last_scan = true;
    bool is_frozen = false;
    bool is_untimed = false;  // the probes do not trace this sleep's wake-up (LB_UNTIMED)
    Instant asleep_since;
    Instant followed_since;
    Instant last_seen;      // when the task was last seen in this sleep
    Instant counted_until;  // when the wait last stopped counting, because it looked intended
    Instant next_explanation;
  };
  using FollowedSleeps = std::map<std::uint32_t, FollowedSleep>;  // by thread

  void scan(Instant now, bool window_over);
  void follow_new_sleeps(Instant now, bool window_over);
  void follow(const lb_sleep& sleep, Marks::Slot slot, Instant now);
  [[nodiscard]] bool is_still_in(Address task, std::uint64_t switches) const;
  // Returns why the task is blocked. Returns null if the sleep's time does not count, because the
  // task is idle or its wait is intended (see task_waits.h).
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
  // The probes do not see the wake-ups of some sleeps (LB_UNTIMED), so the agent has to add those
  // to the number of waits itself. This has one sample for each that has ended since the last
  // look().
  Samples counts_;
  // How many sleeps did not fit into `marks_` in the last scan, and in the scan before it.
  std::size_t without_room_ = 0;
  std::size_t without_room_before_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace lockblame::bpf
