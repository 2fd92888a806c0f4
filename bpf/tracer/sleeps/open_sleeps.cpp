#include "bpf/tracer/sleeps/open_sleeps.h"

#include <algorithm>

#include "bpf/tracer/sleeps/fair_order.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kWorthExplaining = std::chrono::milliseconds(50);
constexpr Nanos kWorthSettling = std::chrono::milliseconds(5);
static_assert(kWorthSettling > Nanos(2 * LB_SHORTEST_MARKED_NS));
constexpr Nanos kGapBetweenSearches = std::chrono::seconds(1);
constexpr Nanos kPatienceForModules = std::chrono::seconds(10);
constexpr std::size_t kMostExplainedInALook = 256;
// A few short sleeps are explained too, since only that shows which disk their like wait for.
constexpr std::size_t kMostSampledInALook = 2;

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

OpenSleeps::FollowedSleeps::iterator OpenSleeps::end(FollowedSleeps::iterator sleep, Instant now) {
  const BlockedTask& task = sleep->second.task;
  const std::optional<Instant> ended = marks_.remove(sleep->second.slot);
  const Explanation* why = explanations_.find(task.explanation, now);
  const Nanos hang(probes_.config().hang_ns);
  if (!ended) {
    lost_ += why != nullptr ? 1 : 0;
  } else if (sleep->second.is_in_a_loop) {
    calls_.extend(task.actor.tid, *ended);
  } else if (why != nullptr && why->may_hang && hang > Nanos{} && task.age(*ended) >= hang) {
    finished_.push_back(task.finished(*why, *ended));
  }
  return followed_.erase(sleep);
}

void OpenSleeps::scan(Instant now, bool window_over) {
  std::vector<lb_sleep> fresh;
  const bool has_run = scans_.run(now, window_over, [&](const lb_sleep& sleep) {
    const auto known = followed_.find(sleep.tid);
    if (known != followed_.end() && known->second.switches == sleep.switches) {
      known->second.is_in_last_scan = true;
      known->second.task.actor.cgroup = sleep.cgroup;
      return;
    }
    if (known != followed_.end()) end(known, now);
    fresh.push_back(sleep);
  });
  if (!has_run) return;
  for (auto each = followed_.begin(); each != followed_.end();) {
    Followed& sleep = each->second;
    // The freezer of cgroup v1 hides a sleep from the scan, and later gives it back.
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
  if (saved.sleeper.sleep.manner == 0 || facts.switches != sleep.switches) return;
  // Without a stack now, the one that is taken at its wake-up will say more.
  const bool has_stack = !saved.frames.empty();
  auto why = explainer_.explain(saved);
  Followed followed{{facts.actor, facts.process, LB_NOT_BLOCKED}, sleep.switches, slot};
  BlockedTask& task = followed.task;
  task.set_start(start_of(sleep), clock_.started_at());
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
  if (now - Instant(Nanos(marked.start)) < kWorthSettling) return;
  marks_.put(slot, marked, has_stack ? task.explanation : 0);
  followed.is_in_last_scan = false;
  // If its wake-up has begun, that may not have seen the mark, and then books the whole sleep.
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
    const bool is_due = age >= old_enough || calls_.find(sleep.tid) != nullptr;
    const bool may_be_sampled = (sleep.manner & LB_DEEPLY) != 0 && sleep.kernel == 0;
    if (!is_due && (!may_be_sampled || sampled++ >= kMostSampledInALook)) return false;
    if (const auto slot = marks_.room_for(sleep)) {
      ++explained;
      follow(sleep, *slot, now);
    } else if (++without_room_ > without_room_before_) {
      // Each scan finds the same sleeps again, so only a rise in their number is a new loss.
      ++lost_;
    }
    return true;
  });
}

void OpenSleeps::explain_again(Followed& sleep, Instant now) {
  const SavedTask saved = saved_task(probes_, names_, sleep.task.actor.tid);
  if (saved.frames.empty() || saved.switches != sleep.switches) return;
  auto why = explainer_.explain(saved);
  if (!why) return;
  sleep.task.explanation = explanations_.number_of(std::move(*why), now);
  marks_.set_explanation(sleep.slot, sleep.task.explanation);
}

// A FUSE server may not have been found yet. One sleep is asked for all that are explained alike.
void OpenSleeps::seek_missing_servers(Instant now) {
  if (now < next_search_for_servers_) return;
  next_search_for_servers_ = now + kGapBetweenSearches;
  std::map<std::uint32_t, std::uint32_t> replacements;
  for (auto& [tid, sleep] : followed_) {
    const Explanation* why = explanations_.find(sleep.task.explanation, now);
    if (why == nullptr || why->cause.kind != CauseKind::kFuse || why->holder) continue;
    const auto [replacement, is_first] = replacements.try_emplace(sleep.task.explanation);
    if (is_first) {
      explain_again(sleep, now);
      replacement->second = sleep.task.explanation;
    } else if (sleep.task.explanation != replacement->second) {
      sleep.task.explanation = replacement->second;
      marks_.set_explanation(sleep.slot, replacement->second);
    }
  }
}

void OpenSleeps::charge(Instant now, std::vector<Pending>& pending, Samples& samples) {
  struct Sum {
    std::size_t sample = 0;
    std::uint64_t what = 0;
  };
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>, Sum> sums;
  for (auto each = followed_.begin(); each != followed_.end();) {
    const Followed& sleep = each->second;
    const std::optional<Nanos> due = marks_.charge(sleep.slot, now);
    each = due ? std::next(each) : end(each, now);
    if (!due || sleep.is_frozen) continue;
    const BlockedTask& task = sleep.task;
    const Explanation* why = explanations_.find(task.explanation, now);
    if (why == nullptr) continue;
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
  seek_missing_servers(now);
  charge(now, pending, samples);
  calls_.look(now, pending, finished_);
}

std::optional<Inspection> OpenSleeps::inspect(const Pending& wait) {
  const Instant now = std::chrono::steady_clock::now();
  const BlockedTask* task = calls_.find(wait.tid);
  if (const auto found = followed_.find(wait.tid);
      found != followed_.end() && !found->second.is_in_a_loop) {
    Followed& sleep = found->second;
    explain_again(sleep, now);
    task = is_still_in(sleep.task.actor.task, sleep.switches) ? &sleep.task : nullptr;
  }
  const Explanation* why = task != nullptr && task->start == wait.start
                               ? explanations_.find(task->explanation, now)
                               : nullptr;
  if (why == nullptr) return std::nullopt;
  Inspection seen{why->sample(task->party(), {.total = now - wait.start}), why->holder_state};
  disk_users_.add_suspect(seen.sample, why->busy_disk);
  return seen;
}

}  // namespace lockblame::bpf
