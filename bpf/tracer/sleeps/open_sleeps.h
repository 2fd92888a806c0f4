#pragma once

#include "bpf/tracer/disks/disk_users.h"
#include "bpf/tracer/sleeps/looping_calls.h"
#include "bpf/tracer/sleeps/marks.h"
#include "bpf/tracer/sleeps/scheduler_clock.h"
#include "bpf/tracer/sleeps/sleeper_scan.h"

namespace lockblame::bpf {

// Follows the sleeps in progress: explains each that a scan finds, marks it, and charges its time
// as that passes.
class OpenSleeps {
 public:
  OpenSleeps(Probes& probes, const Names& names, Explainer& explainer, Explanations& explanations,
             const DiskUsers& disk_users);

  // The probes time sleeps from this call on.
  void start() { clock_.start(); }

  // Adds those that can be hangs to `pending`, and their time since the last look to `samples`.
  void look(Instant now, bool window_over, std::vector<Pending>& pending, Samples& samples);
  // The followed sleeps that have ended since the last call, after as long as a hang.
  std::vector<FinishedWait> take_finished() { return std::exchange(finished_, {}); }
  std::optional<Inspection> inspect(const Pending& wait);

  // Sleeps that found no room for a mark, or whose wake-up was missed.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  struct Followed {
    BlockedTask task;  // its explanation is LB_NOT_BLOCKED if it is idle
    std::uint64_t switches = 0;
    Marks::Slot slot = 0;
    bool is_in_a_loop = false;
    bool is_in_last_scan = true;
    bool is_frozen = false;
    bool is_untimed = false;  // see LB_UNTIMED
    Instant asleep_since;
    Instant followed_since;
    Instant last_seen;      // asleep
    Instant counted_until;  // if it has counted before, and is now meant
    Instant next_explanation;
  };
  using FollowedSleeps = std::map<std::uint32_t, Followed>;  // by thread

  void scan(Instant now, bool window_over);
  void follow_new_sleeps(Instant now, bool window_over);
  void follow(const lb_sleep& sleep, Marks::Slot slot, Instant now);
  [[nodiscard]] bool is_still_in(Address task, std::uint64_t switches) const;
  // Null if the sleep is idle or meant, so that its time does not count.
  const Explanation* counted_as(const Followed& sleep, Instant now);
  void change_explanation(Followed& sleep, std::uint32_t number, Instant now);
  void explain_again(Followed& sleep, Instant now);
  void explain_again_where_due(Instant now);
  void note_end(const Followed& sleep, const Explanation& why, Instant end);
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
  std::vector<lb_sleep> new_sleeps_;  // of the last scan, that are not followed yet
  std::vector<FinishedWait> finished_;
  Samples counts_;  // of the sleeps whose end no wake-up has booked, since the last look
  std::size_t without_room_ = 0;  // of the last scan's sleeps, and of those of the scan before
  std::size_t without_room_before_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace lockblame::bpf
