#include "bpf/tracer/sleeps/open_sleeps.h"

#include <sys/syscall.h>

#include <algorithm>

#include "bpf/tracer/sleeps/fair_order.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kWorthExplaining = std::chrono::milliseconds(50);
constexpr Nanos kWorthSettling = std::chrono::milliseconds(5);
static_assert(kWorthSettling > Nanos(2 * LB_SHORTEST_MARKED_NS));
// The probes do not time some kinds of sleep (LB_UNTIMED), such as a wait for a pipe. The agent
// looks for the cause of such a sleep only when it has lasted this long. It is reported only if it
// lasts a second, and most are far shorter.
constexpr Nanos kUntimedWorthExplaining = std::chrono::milliseconds(200);
constexpr Nanos kPatienceForModules = std::chrono::seconds(10);
constexpr std::size_t kMostExplainedInALook = 256;
// Each look() also examines up to this many sleeps that are still too short to be followed. Only a
// sleep in progress shows which disk it waits for, and similar finished sleeps are then assumed to
// have waited for the same disk.
constexpr std::size_t kMostSampledInALook = 2;
constexpr std::size_t kMostExplainedAgainInALook = 32;
// The probes do not see the wake-up of an LB_UNTIMED sleep, so each look() checks whether the task
// still sleeps. It checks at most this many, and the next scan of all tasks finds the others' ends.
constexpr std::size_t kMostCheckedInALook = 256;

// Whether to work out a sleep's cause and holder again later. If it waits for another task
// (`object` is set), that holder can change or get stuck. If it waits for a FUSE server that was
// not found, the server may be found next time.
bool can_change(const Explanation& why) {
  return why.cause.kind == CauseKind::kFuse ? !why.holder : why.object != 0;
}

// Returns when to work out a sleep's cause and holder again. The longer the sleep has been
// followed, the longer the gap, since a standby process can wait for its leader's lock for months.
// The gap grows to 1 s, or to 5 s if the wait looks intended (`is_meant`).
Instant next_explanation_after(Instant now, Instant followed_since, bool is_meant) {
  const Nanos longest = std::chrono::seconds(is_meant ? 5 : 1);
  return now +
         std::clamp<Nanos>((now - followed_since) / 4, std::chrono::milliseconds(200), longest);
}

// Whether a short sleep is worth examining while it lasts. It is if it may be a wait for a disk or
// for a file lock, because the disk and the lock's holder cannot be found after the wake-up.
bool is_worth_sampling(const lb_sleep& sleep) {
  return sleep.kernel == 0 && ((sleep.sleep_flags & LB_DEEPLY) != 0 || sleep.syscall == SYS_flock ||
                               sleep.syscall == SYS_fcntl);
}

Instant start_of(const lb_sleep& sleep) {
  return Instant(Nanos(sleep.start));
}

}  // namespace

OpenSleeps::OpenSleeps(Probes& probes, const Names& names, Explainer& explainer,
                       Explanations& explanations, const DiskUsers& disk_users)
    : probes_(probes),
      names_(names),
      explainer_(explainer),
      explanations_(explanations),
      disk_users_(disk_users),
      calls_(
          explanations, [&probes](Address task) { return probes.describe(task); },
          Nanos(probes.config().hang_ns)) {}

bool OpenSleeps::is_still_in(Address task, std::uint64_t switches) const {
  const lb_task_facts facts = probes_.describe(task);
  return facts.is_asleep != 0 && facts.switches == switches;
}

const Explanation* OpenSleeps::counted_as(const FollowedSleep& sleep, Instant now) {
  const Explanation* why = explanations_.find(sleep.task.explanation, now);
  return why == nullptr || why->is_meant ? nullptr : why;
}

void OpenSleeps::note_end(const FollowedSleep& sleep, const Explanation& why, Instant end) {
  const Nanos hang(probes_.config().hang_ns);
  if (sleep.is_in_a_loop) {
    calls_.extend(sleep.task.actor.tid, end);
  } else if (why.may_hang && hang > Nanos{} && sleep.task.age(end) >= hang) {
    finished_.push_back(sleep.task.finished(why, end));
  }
}

OpenSleeps::FollowedSleeps::iterator OpenSleeps::end(FollowedSleeps::iterator entry, Instant now) {
  const FollowedSleep& sleep = entry->second;
  const std::optional<Instant> woken = marks_.remove(sleep.slot);
  if (const Explanation* why = counted_as(sleep, now); why != nullptr && woken) {
    note_end(sleep, *why, *woken);
  } else if (why != nullptr && sleep.is_untimed) {
    const Nanos lasted = sleep.last_seen - sleep.task.start;
    counts_.push_back(why->sample(sleep.task.party(lasted), counting_one(lasted)));
    note_end(sleep, *why, sleep.last_seen);
  } else if (why != nullptr) {
    ++lost_;
  }
  return followed_.erase(entry);
}

void OpenSleeps::scan(Instant now, bool window_over) {
  std::vector<lb_sleep> fresh;
  const bool has_run = scans_.run(now, window_over, [&](const lb_sleep& sleep) {
    const auto known = followed_.find(sleep.tid);
    if (known != followed_.end() && known->second.switches == sleep.switches) {
      known->second.is_in_last_scan = true;
      known->second.last_seen = now;
      known->second.task.actor.cgroup = sleep.cgroup;
      return;
    }
    if (known != followed_.end()) end(known, now);
    fresh.push_back(sleep);
  });
  if (!has_run) return;
  for (auto each = followed_.begin(); each != followed_.end();) {
    FollowedSleep& sleep = each->second;
    // A sleep that the scan did not find is not always over. The scan does not see a task that the
    // cgroup v1 freezer has frozen, but the same sleep goes on once the task is thawed.
    const bool is_missing = !std::exchange(sleep.is_in_last_scan, false);
    sleep.is_frozen = is_missing && is_still_in(sleep.task.actor.task, sleep.switches);
    each = is_missing && !sleep.is_frozen ? end(each, now) : std::next(each);
  }
  put_in_fair_order(fresh);
  new_sleeps_ = std::move(fresh);
  without_room_before_ = std::exchange(without_room_, 0);
}

void OpenSleeps::follow(const lb_sleep& sleep, Marks::Slot slot, Instant now) {
  const SavedTask saved = saved_task(probes_, names_, sleep.tid);
  const lb_task_facts facts = probes_.describe(sleep.task);
  if (saved.sleeper.sleep.sleep_flags == 0 || facts.switches != sleep.switches) return;
  // Without a stack, it is not known whether the task is idle or blocked. In that case marks_.put()
  // below is given 0 in place of LB_NOT_BLOCKED. That makes the probes take a stack at the wake-up,
  // from which the cause can still be found.
  const bool has_stack = !saved.frames.empty();
  auto why = explainer_.explain(saved);
  const bool is_provisional = why && why->is_provisional;
  FollowedSleep followed{{facts.actor, facts.process, LB_NOT_BLOCKED}, sleep.switches, slot};
  BlockedTask& task = followed.task;
  followed.is_untimed = (sleep.sleep_flags & LB_UNTIMED) != 0;
  followed.asleep_since = start_of(sleep);
  followed.followed_since = followed.last_seen = now;
  followed.next_explanation = next_explanation_after(now, now, false);
  task.set_start(std::max(start_of(sleep), why ? why->counts_from : Instant{}),
                 clock_.started_at());
  lb_sleep marked = sleep;
  marked.start = task.start.time_since_epoch().count();
  if (why) {
    const std::uint64_t request = why->request_start;
    followed.is_in_a_loop = why->may_loop;
    task.explanation = explanations_.number_of(std::move(*why), now);
    if (request != 0)
      task.set_start(Instant(Nanos(std::min<__u64>(request, sleep.start))), clock_.started_at());
    if (followed.is_in_a_loop) calls_.add(task, facts.call, request);
    if (followed.is_in_a_loop) calls_.extend(sleep.tid, now);
  }
  // A followed sleep keeps its cause, so one whose server is not known yet is left for the next
  // scan. If it ends before that, the probes count it at its wake-up.
  if (is_provisional) return;
  if (now - std::max(start_of(sleep), clock_.started_at()) < kWorthSettling) return;
  const bool is_counted = counted_as(followed, now) != nullptr;
  marks_.put(slot, marked, is_counted ? task.explanation : has_stack ? LB_NOT_BLOCKED : 0);
  followed.is_in_last_scan = false;
  // The task may have woken while put() was writing its mark (see marks.h). If the probe on the
  // wake-up missed the mark, it has counted the whole sleep, and the agent must not count it again.
  // So follow the sleep only if the task is still asleep, or if the probe did see the mark, in
  // which case charge() returns nothing.
  if (is_still_in(sleep.task, sleep.switches) || !marks_.charge(slot, {})) {
    followed_.emplace(sleep.tid, followed);
  } else {
    marks_.remove(slot);
  }
}

void OpenSleeps::follow_new_sleeps(Instant now, bool window_over) {
  const Nanos hang(probes_.config().hang_ns);
  Nanos old_enough = window_over ? kWorthSettling : kWorthExplaining;
  if (hang > Nanos{}) old_enough = std::min(old_enough, hang);
  std::size_t explained = 0;
  std::size_t sampled = 0;
  std::erase_if(new_sleeps_, [&](const lb_sleep& sleep) {
    const Nanos age = now - start_of(sleep);
    if (explained == kMostExplainedInALook || (!names_.is_current() && age < kPatienceForModules))
      return false;
    const bool is_untimed = (sleep.sleep_flags & LB_UNTIMED) != 0;
    const bool is_due = age >= (is_untimed ? kUntimedWorthExplaining : old_enough) ||
                        calls_.find(sleep.tid) != nullptr;
    if (!is_due && (!is_worth_sampling(sleep) || sampled++ >= kMostSampledInALook)) return false;
    if (const auto slot = marks_.room_for(sleep)) {
      ++explained;
      follow(sleep, *slot, now);
    } else if (++without_room_ > without_room_before_) {
      // There is no room to follow this sleep. Each scan finds such sleeps again, so count one as
      // lost only if this scan has more of them than the previous scan had.
      ++lost_;
    }
    return true;
  });
}

// Replaces a sleep's cause and holder with newer findings. If the wait looked intended and is now a
// problem, it counts only from when it became one. For example, a standby may wait a month for its
// leader's file lock. When the leader hangs, the standby has not been stuck for a month.
void OpenSleeps::change_explanation(FollowedSleep& sleep, std::uint32_t number, Instant now) {
  const Explanation* before = counted_as(sleep, now);
  sleep.task.explanation = number;
  const Explanation* after = counted_as(sleep, now);
  if (before == nullptr && after != nullptr) {
    sleep.task.set_start(std::max({sleep.asleep_since, after->counts_from, sleep.counted_until}),
                         clock_.started_at());
    marks_.restart(sleep.slot, sleep.task.start);
  } else if (before != nullptr && after == nullptr) {
    note_end(sleep, *before, sleep.counted_until = now);
  }
  marks_.set_explanation(sleep.slot, after != nullptr ? number : LB_NOT_BLOCKED);
  sleep.next_explanation = next_explanation_after(now, sleep.followed_since, after == nullptr);
}

void OpenSleeps::explain_again(FollowedSleep& sleep, Instant now) {
  const SavedTask saved = saved_task(probes_, names_, sleep.task.actor.tid);
  const bool is_the_same_sleep = !saved.frames.empty() && saved.switches == sleep.switches;
  auto why = is_the_same_sleep ? explainer_.explain(saved) : std::nullopt;
  change_explanation(
      sleep, why ? explanations_.number_of(std::move(*why), now) : sleep.task.explanation, now);
}

// Works out the cause and holder again for the sleeps that are due. Sleeps in one cgroup that had
// the same result last time form a group. To save work, only one sleep of each group is examined,
// and its new result is copied to the others.
void OpenSleeps::explain_again_where_due(Instant now) {
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> replacements;
  for (auto& [tid, sleep] : followed_) {
    const std::pair group(sleep.task.explanation, sleep.task.actor.cgroup);
    if (const auto known = replacements.find(group); known != replacements.end()) {
      change_explanation(sleep, known->second, now);
    } else if (now >= sleep.next_explanation && replacements.size() < kMostExplainedAgainInALook) {
      const Explanation* why = explanations_.find(sleep.task.explanation, now);
      if (why == nullptr || !can_change(*why)) continue;
      explain_again(sleep, now);
      replacements.emplace(group, sleep.task.explanation);
    }
  }
}

void OpenSleeps::charge(Instant now, std::vector<Pending>& pending, Samples& samples) {
  struct SharedSample {
    std::size_t sample = 0;
    std::uint64_t what = 0;
  };
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>, SharedSample> sums;
  std::size_t checked = 0;
  for (auto each = followed_.begin(); each != followed_.end();) {
    FollowedSleep& sleep = each->second;
    const BlockedTask& task = sleep.task;
    const Explanation* why = counted_as(sleep, now);
    bool is_over = false;
    if (sleep.is_untimed && why != nullptr && checked++ < kMostCheckedInALook) {
      is_over = !is_still_in(task.actor.task, sleep.switches);
      if (!is_over) sleep.last_seen = now;
    }
    // charge() counts the sleep up to `until`, and never counts the same time twice. A wait that
    // looks intended (`why` is null) may yet turn out to be a problem, and must be counted then. So
    // for such a wait `until` is 0, which counts nothing now.
    const Instant until = why == nullptr ? Instant{} : sleep.is_untimed ? sleep.last_seen : now;
    const std::optional<Nanos> due = is_over ? std::nullopt : marks_.charge(sleep.slot, until);
    each = due ? std::next(each) : end(each, now);
    if (!due || sleep.is_frozen || why == nullptr) continue;
    const std::uint32_t thread = probes_.config().split_thread != 0 ? task.actor.tid : 0;
    const auto [sum, is_new] = sums.try_emplace({task.explanation, task.actor.cgroup, thread});
    if (is_new) {
      sum->second = {samples.size(), why->what()};
      disk_users_.add_suspect(samples.emplace_back(why->sample(task.party(now - task.start), {})),
                              why->busy_disk);
    }
    samples[sum->second.sample].totals.total += *due;
    if (sleep.is_in_a_loop) {
      calls_.extend(task.actor.tid, now);
    } else if (why->may_hang) {
      pending.push_back(task.pending(sum->second.what));
    }
  }
}

void OpenSleeps::look(Instant now, bool window_over, std::vector<Pending>& pending,
                      Samples& samples) {
  if (clock_.started_at() == Instant{}) return;
  clock_.measure();
  if (probes_.config().count_sleeps == 0) return;
  marks_.reuse_freed_slots();
  scan(now, window_over);
  follow_new_sleeps(now, window_over);
  explain_again_where_due(now);
  charge(now, pending, samples);
  std::ranges::move(std::exchange(counts_, {}), std::back_inserter(samples));
  calls_.look(now, pending, finished_);
}

std::optional<Inspection> OpenSleeps::inspect(const Pending& wait) {
  const Instant now = std::chrono::steady_clock::now();
  const BlockedTask* task = calls_.find(wait.tid);
  if (const auto found = followed_.find(wait.tid);
      found != followed_.end() && !found->second.is_in_a_loop) {
    FollowedSleep& sleep = found->second;
    explain_again(sleep, now);
    task = is_still_in(sleep.task.actor.task, sleep.switches) ? &sleep.task : nullptr;
  }
  const Explanation* why = task != nullptr && task->start == wait.start
                               ? explanations_.find(task->explanation, now)
                               : nullptr;
  if (why == nullptr || why->is_meant) return std::nullopt;
  Inspection seen = why->inspection(task->party(), now - wait.start);
  disk_users_.add_suspect(seen.sample, why->busy_disk);
  return seen;
}

}  // namespace lockblame::bpf
