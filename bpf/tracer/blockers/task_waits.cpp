#include "bpf/tracer/blockers/task_waits.h"

#include <sys/syscall.h>

#include <algorithm>

#include <boost/container_hash/hash.hpp>

#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

// A wait for a pipe, a program's mutex or a workload's own file lock may well be intended. It is
// reported only when the task that it waits for has been stuck, or in its way, for this long.
constexpr Nanos kProofOfTrouble = std::chrono::seconds(1);
// The agent finds a wait only some time after it began, and cannot know what happened before then.
// So it must watch for this long, and see no progress, before it calls a pipe's reader or a mutex's
// owner stuck.
constexpr Nanos kShortestWatch = std::chrono::milliseconds(700);
// The agent's scans of all tasks find every new wait within this time. If a wait is older when it
// is first seen, it began before the agent started, and nothing is known of what its holder did
// meanwhile.
constexpr Nanos kLatestFirstSight = std::chrono::milliseconds(1500);
// A thread can wait for another that is looking up the same file name. Finding that other thread
// takes a scan of all tasks. Most lookups are brief, so the scan is made only for a wait that has
// lasted this long.
constexpr Nanos kLookupWorthAScan = std::chrono::milliseconds(50);

std::optional<Instant> if_long_ago(std::optional<Instant> since, Instant now) {
  return since && now - *since >= kProofOfTrouble ? since : std::nullopt;
}

void count_from(Explanation& why, std::optional<Instant> moment) {
  why.is_meant = !moment;
  why.counts_from = moment.value_or(Instant{});
}

}  // namespace

Inspection::ChainLink TaskWaits::link_to(const Holder& holder, Evidence evidence,
                                         std::optional<Instant>& stuck_since) {
  const lb_task_facts& facts = holder.facts;
  Inspection::ChainLink link{to_party(facts)};
  link.party.evidence = evidence;
  if (is_halted(facts)) {
    link.state = to_state(facts.state);
  } else if (holder.is_exact) {
    const HolderState seen = examine_(link.party, facts.state);
    link.state = seen.state;
    stuck_since = seen.stuck_since;
  }
  if ((is_halted(facts) || link.state == State::kBlocked) && facts.asleep_since != 0)
    stuck_since = Instant(Nanos(facts.asleep_since));
  return link;
}

std::optional<Instant> TaskWaits::add_holder(Explanation& why, const Blocker& blocker) {
  why.object = blocker.object;
  why.reason = blocker.reason;
  if (!blocker.path.empty()) why.cause.path = blocker.path;
  std::optional<Instant> stuck_since;
  if (!blocker.holder || !blocker.is_known) return stuck_since;
  auto [party, state] = link_to(*blocker.holder, blocker.evidence, stuck_since);
  why.holder = std::move(party);
  why.holder_state = state;
  return stuck_since;
}

bool TaskWaits::is_own(const Blocker& blocker, const TaskWait& wait) const {
  return blocker.holder &&
         finder_.are_one_workload(blocker.holder->facts.actor.cgroup, wait.waiter.cgroup);
}

std::optional<Instant> TaskWaits::judge_file_lock(Explanation& why, const Blocker& blocker,
                                                  const TaskWait& wait) {
  const std::optional<Instant> holder_stuck_since = add_holder(why, blocker);
  if (!blocker.is_known) return std::nullopt;
  return is_own(blocker, wait) ? if_long_ago(holder_stuck_since, wait.now) : wait.start;
}

bool TaskWaits::add_trail(Explanation& why, const Holder& reader, const TaskWait& wait) {
  // If the reader is itself blocked in the kernel, for example on NFS or in a write to another
  // pipe, then that wait shows what holds it up, and follow_chain() in agent/pipeline follows it
  // later. There is no need to guess from which of the reader's pipes and sockets are full.
  if (why.holder->cause || why.holder_state == State::kBlocked) return true;
  const auto steps = trail_.from(reader, wait.now);
  if (!steps) return false;
  std::vector<Inspection::ChainLink> links;
  for (const auto& [process, cause] : *steps) {
    std::optional<Instant> stuck_since;
    Inspection::ChainLink& link =
        links.emplace_back(link_to(process, Evidence::kNone, stuck_since));
    if (cause) link.party.cause = cause;
    if (link.party.cause || process.is_exact || stuck_since) continue;
    if (const auto thread = trail_.thread_stuck_since(process.facts, wait.now - kShortestWatch)) {
      const Inspection::ChainLink stuck = link_to({*thread, true}, Evidence::kNone, stuck_since);
      link.party.cause = stuck.party.cause;
      if (stuck.state == State::kBlocked) link.state = State::kBlocked;
    }
  }
  // `links` goes from the reader through each full pipe or socket to the process that should read
  // it. If the last process is in the reader's own workload, and is not stuck on anything else, the
  // fault lies within that workload. The reader then stays the culprit, and `links` is not
  // reported.
  const auto& [last, last_state] = links.back();
  const bool is_stuck_too = last.cause || last_state == State::kBlocked;
  if (!is_stuck_too && finder_.are_one_workload(last.cgroup, why.holder->cgroup)) return true;
  why.holder->cause = links.front().party.cause;
  why.holder_state = links.front().state;
  why.trail.assign(links.begin() + 1, links.end());
  return true;
}

std::optional<Instant> TaskWaits::judge_output(Explanation& why, const Blocker& blocker,
                                               const TaskWait& wait) {
  const Unchanged::UnchangedSince unread =
      unchanged_.note(blocker.object, blocker.progress, wait.now);
  const std::optional<Instant> reader_stuck_since = add_holder(why, blocker);
  if (!blocker.is_known) return std::nullopt;
  // If the reader has read any data during this wait, count only from when that was noticed.
  std::optional<Instant> since = unread.other_value_seen > wait.start ? unread.since : wait.start;
  if (blocker.holder && blocker.holder->facts.actor.tid == wait.waiter.tid &&
      blocker.holder->is_exact) {
    why.holder.reset();
    why.holder_state = State::kNone;
    why.reason = Reason::kAbandoned;
  } else if (is_own(blocker, wait)) {
    since =
        reader_stuck_since ? std::optional(std::max(*since, *reader_stuck_since)) : std::nullopt;
  } else if (blocker.holder && !add_trail(why, *blocker.holder, wait)) {
    return std::nullopt;
  }
  return wait.now - unread.since >= kShortestWatch ? if_long_ago(since, wait.now) : std::nullopt;
}

// The kernel refuses the wait that would close a cycle of priority-inheriting mutexes. The C
// library then makes that thread sleep for ever, in a futex wait on a local variable that is 0.
bool TaskWaits::sleeps_for_ever(const lb_task_facts& owner) const {
  constexpr Address kInnermostFrames = 512;
  if (owner.syscall != SYS_futex || owner.state != LB_SLEEPING) return false;
  const arch::UserRegisters registers =
      user_registers_of(probes_, names_, saved_task(probes_, names_, owner.actor.tid));
  const auto [address, operation, value, timeout] = registers.arguments;
  return address != 0 && address - registers.stack < kInnermostFrames &&
         static_cast<std::uint32_t>(value) == 0 && timeout == 0;
}

// Whether the mutex's owner has been busy with one long job since this wait began. Such a thread
// seldom sleeps, and then only for a disk or the like. A thread that serves many requests is
// different: it is often found waiting for the next request, or at least its count of sleeps grows
// quickly.
bool TaskWaits::has_worked_throughout(const lb_task_facts& owner, const TaskWait& wait) {
  constexpr Nanos kShortestMeanGapBetweenSleeps = std::chrono::milliseconds(50);
  const bool awaits_input = owner.asleep_since != 0 && owner.is_asleep_deeply == 0;
  const Unchanged::UnchangedSince seen =
      unchanged_.note(boost::hash_value(std::pair(wait.waiter.tid, wait.switches)),
                      awaits_input ? 0 : owner.actor.tid, wait.now, owner.voluntary_switches);
  const Nanos watched = wait.now - seen.since;
  const auto sleeps = static_cast<Nanos::rep>(owner.voluntary_switches - seen.first_count);
  return !awaits_input && !seen.other_value_seen && seen.since - wait.start < kLatestFirstSight &&
         watched >= kShortestWatch && sleeps <= watched / kShortestMeanGapBetweenSleeps;
}

// Some programs keep their idle threads waiting on a mutex, as Redis does with its I/O threads. The
// mutex's owner meanwhile serves requests as usual, and nothing is wrong. So a wait counts only if
// the owner is stuck, sleeps on a timer, or has been busy with one job since this wait began.
std::optional<Instant> TaskWaits::judge_mutex(Explanation& why, const Blocker& blocker,
                                              const TaskWait& wait) {
  const std::optional<Instant> owner_stuck_since = add_holder(why, blocker);
  if (!blocker.is_known) return std::nullopt;
  if (!blocker.holder) return if_long_ago(wait.start, wait.now);
  const lb_task_facts& owner = blocker.holder->facts;
  if (has_worked_throughout(owner, wait)) return if_long_ago(wait.start, wait.now);
  if (owner_stuck_since) return if_long_ago(owner_stuck_since, wait.now);
  why.is_a_deadlock = blocker.inherits_priority && sleeps_for_ever(owner);
  if (owner.asleep_since == 0 || !(why.is_a_deadlock || is_asleep_on_a_timer(owner)))
    return std::nullopt;
  return if_long_ago(Instant(Nanos(owner.asleep_since)), wait.now);
}

bool TaskWaits::add_blocker(Explanation& why, const SavedTask& task, Instant now) {
  const TaskWait wait{task.actor, task.asleep_since(), now, task.switches};
  std::optional<Blocker> blocker;
  switch (why.cause.kind) {
    case CauseKind::kFileLock:
      blocker = finder_.of_file_lock(task, now);
      if (blocker) count_from(why, judge_file_lock(why, *blocker, wait));
      return blocker.has_value();
    case CauseKind::kPipe:
      blocker = finder_.of_output(task, why.cause.function, now);
      if (blocker) count_from(why, judge_output(why, *blocker, wait));
      return blocker.has_value();
    case CauseKind::kProgramLock:
      blocker = finder_.of_mutex(task);
      if (blocker) count_from(why, judge_mutex(why, *blocker, wait));
      return blocker.has_value();
    case CauseKind::kExit:
      blocker = finder_.of_exit(task);
      count_from(why, if_long_ago(wait.start, now));
      break;
    case CauseKind::kLookup:
      if (now - wait.start >= kLookupWorthAScan) blocker = finder_.of_lookup(task);
      break;
    case CauseKind::kScanner:
      blocker = finder_.of_scanner(task, now);
      break;
    default:
      if (why.fuse_connection != 0) blocker = finder_.of_fuse_connection(why.fuse_connection, now);
  }
  if (blocker) add_holder(why, *blocker);
  return true;
}

void TaskWaits::add_blocker(Explanation& why, const FileLock& request, const lb_actor& waiter,
                            Instant start, Instant now) {
  count_from(why, judge_file_lock(why, finder_.of_file_lock(request, waiter, now - start, now),
                                  {waiter, start, now}));
}

}  // namespace lockblame::bpf
