#include "bpf/tracer/blockers/lock_tries.h"

#include <algorithm>

namespace lockblame::bpf {
namespace {

constexpr std::uint32_t kFewestTries = 3;
constexpr std::size_t kMostLocksExplainedInALook = 16;
constexpr Nanos kGapBetweenExplanations = std::chrono::milliseconds(300);
constexpr Nanos kLongestGapBetweenTries{LB_LONGEST_GAP_BETWEEN_TRIES_NS};

Instant at(__u64 time) {
  return Instant(Nanos(time));
}

// A program that backs off can double its pause after each try. So a thread counts as having given
// up only when it has made no try for three times its last pause. That time is kept between 0.5 s
// and 3 s.
bool has_given_up(const lb_lock_tries& tries, Instant now) {
  constexpr Nanos kLeastPatience = std::chrono::milliseconds(500);
  return now - at(tries.last_at) >
         std::clamp(3 * Nanos(tries.last_gap), kLeastPatience, kLongestGapBetweenTries);
}

}  // namespace

void LockTries::charge(Trier& trier, Instant until, Samples& samples) {
  if (trier.why && until > trier.counted_until) {
    samples.push_back(trier.why->sample(trier.task.party(until - trier.task.start),
                                        {.total = until - trier.counted_until}));
    trier.counted_until = until;
  }
}

void LockTries::end(Trier& trier, Samples& samples) {
  if (!trier.why) return;
  const Nanos lasted = trier.counted_until - trier.task.start;
  samples.push_back(trier.why->sample(trier.task.party(lasted), counting_one(lasted)));
  const Nanos hang(probes_.config().hang_ns);
  if (hang > Nanos{} && lasted >= hang)
    finished_.push_back(trier.task.finished(*trier.why, trier.counted_until));
  trier.why.reset();
}

void LockTries::explain(Trier& trier, Instant now, Samples& samples) {
  trier.next_explanation = now + kGapBetweenExplanations;
  const Instant first_try = at(trier.tries.first_at);
  Explanation why = explainer_.explain(FileLock{trier.tries.request}, trier.task.actor, first_try);
  // `is_meant` says that the wait is not known to be a problem. If no holder was found, the lock
  // may be free just now, so change nothing: the thread's next try will show whether its wait is
  // over.
  if (why.is_meant && !why.holder) return;
  if (why.is_meant) return end(trier, samples);
  if (!trier.why) {
    trier.task.start = std::max({first_try, why.counts_from, trier.counted_until});
    trier.counted_until = trier.task.start;
  }
  trier.why = std::move(why);
}

void LockTries::see(const lb_lock_tries& tries, Instant now, Samples& samples) {
  const bool goes_on = tries.granted_at == 0 && !has_given_up(tries, now);
  const auto known = triers_.find(tries.tid);
  if (known != triers_.end() && known->second.tries.first_at == tries.first_at) {
    charge(known->second, at(std::max(tries.last_at, tries.granted_at)), samples);
  } else if (known != triers_.end()) {
    end(known->second, samples);
    triers_.erase(known);
  }
  if (!goes_on || tries.count < kFewestTries) return;
  const lb_task_facts facts = probes_.describe(tries.task);
  if (facts.state == LB_GONE || facts.actor.tid != tries.tid) return;
  Trier& trier = triers_[tries.tid];
  trier.tries = tries;
  trier.task.actor = facts.actor;
  trier.task.process = facts.process;
  trier.is_seen = true;
  if (facts.state == LB_SLEEPING) trier.timer_sightings += is_asleep_on_a_timer(facts) ? 1 : -1;
  if (trier.timer_sightings > 0 && now >= trier.next_explanation &&
      explained_in_this_look_++ < kMostLocksExplainedInALook) {
    explain(trier, now, samples);
    charge(trier, at(tries.last_at), samples);
  }
}

void LockTries::look(Instant now, std::vector<Pending>& pending, Samples& samples) {
  lb_lock_triers& table = probes_.lock_triers();
  if (triers_.empty() && now - at(shared(table.recent_try_at)) > kLongestGapBetweenTries) return;
  explained_in_this_look_ = 0;
  for (const lb_lock_tries& entry : table.entries) {
    // The probes can change the entry at any moment, so all decisions are made on one copy.
    if (entry.tid != 0) see(lb_lock_tries(entry), now, samples);
  }
  for (auto each = triers_.begin(); each != triers_.end();) {
    Trier& trier = each->second;
    const bool goes_on = std::exchange(trier.is_seen, false);
    if (!goes_on) end(trier, samples);
    // The thread may have given up after its latest try, so only the time up to that try counts
    // towards a hang.
    if (trier.why && trier.counted_until - trier.task.start >= Nanos(probes_.config().hang_ns)) {
      pending.push_back(trier.task.pending(trier.why->what()));
      pending.back().source = WaitSource::kLockTries;
    }
    each = goes_on ? std::next(each) : triers_.erase(each);
  }
}

std::optional<Inspection> LockTries::inspect(const Pending& wait) {
  const auto found = triers_.find(wait.tid);
  if (found == triers_.end() || !found->second.why) return std::nullopt;
  const Trier& trier = found->second;
  return trier.why->inspection(trier.task.party(), trier.counted_until - trier.task.start);
}

}  // namespace lockblame::bpf
