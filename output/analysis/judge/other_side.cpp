#include "output/analysis/judge/other_side.h"

namespace lockblame::analysis {
namespace {

using event::CauseKind;
using event::Party;
using event::State;
using event::WorkloadKey;

bool is(const Party* party, WorkloadKey key) {
  return party != nullptr && key_of(party->workload) == key;
}

bool are_one(const Party* one, const Party* other) {
  return other != nullptr && is(one, key_of(other->workload));
}

const Party* named_in(const Harm& harm) {
  return harm.blame.culprit != nullptr ? harm.blame.culprit : harm.blame.suspect;
}

CauseKind cause_of(const Harm& harm) {
  const event::Cause* cause = harm.blame.example->cause();
  return cause != nullptr ? cause->kind : CauseKind::kNone;
}

bool are_alike(CauseKind one, CauseKind other) {
  return one == other || (has_trait(one, event::kOnADisk) && has_trait(other, event::kOnADisk));
}

// `party` comes from the events of another harm. Returns whether it is the waiter of `harm`, and
// those events show it held up by the same sort of thing as `harm` does.
bool was_seen_in(const Harm& harm, const Party* party) {
  if (!is(party, harm.subject.waiter)) return false;
  const CauseKind cause = cause_of(harm);
  if (harm.blame.example->is_for_a_lock()) return party->state == State::kBlocked;
  if (party->evidence == event::Evidence::kLimit && !party->cause)
    return cause == CauseKind::kMemoryLimit;
  return party->cause && are_alike(cause, party->cause->kind);
}

bool is_a_link_of(const Harm& harm, const Harm& other) {
  return std::ranges::any_of(other.blame.via, [&](const Party* link) {
    return is(link, harm.subject.waiter) &&
           (was_seen_in(harm, link) || are_one(harm.blame.culprit, other.blame.culprit));
  });
}

// Whether the waiter of `harm` is the culprit or suspect of `other`, and its waiting is part of the
// same trouble. It is not if the culprit is the victim of a third workload, or hangs on something
// that has nothing to do with its victim. That is an incident of its own.
bool is_culprits_own_waiting(const Harm& harm, const Harm& other) {
  if (!is(named_in(other), harm.subject.waiter)) return false;
  const Party* behind = named_in(harm);
  if (behind != nullptr && !is(behind, harm.subject.waiter) && !is(behind, other.subject.waiter))
    return false;
  const CauseKind cause = cause_of(harm);
  // If the culprit is blamed for taking a CPU, only its own waits for a CPU are a side effect.
  if (cause_of(other) == CauseKind::kCpu) return is_about_the_cpu(cause);
  const bool is_own_request = cause == CauseKind::kRcu || cause == CauseKind::kWork;
  const bool is_same_thing = harm.subject.awaited == other.subject.awaited ||
                             (cause != CauseKind::kNone && are_alike(cause, cause_of(other)));
  return is_same_thing || is_own_request || was_seen_in(harm, other.blame.holder) ||
         was_seen_in(harm, other.blame.culprit) ||
         (harm.stretch.longest_wait < threshold::kLongWait && harm.blame.via.empty() &&
          !harm.blame.has_several_holders);
}

// One busy disk shows as several causes, such as the journal and file data.
bool is_behind_the_same_writer(const Harm& harm, const Harm& other) {
  return has_trait(cause_of(harm), event::kOnADisk) && are_alike(cause_of(harm), cause_of(other)) &&
         are_one(harm.blame.suspect, other.blame.suspect);
}

// Whether `harm` is disk waiting that really belongs to the memory or I/O limit in `other`. Not
// every such wait is put down to the limit. A thrashing workload also waits for pages that the
// agent did not see being evicted, and some reads wait before the agent has found the io.max.
bool is_the_rest_of_a_limit(const Harm& harm, const Harm& other) {
  const CauseKind limit = cause_of(other);
  return has_trait(cause_of(harm), event::kOnADisk) && named_in(harm) == nullptr &&
         (limit == CauseKind::kMemoryLimit || limit == CauseKind::kIoLimit) &&
         harm.stretch.held_up < other.stretch.held_up;
}

// One freeze stops a workload at several locks.
bool is_behind_the_same_freeze(const Harm& harm, const Harm& other) {
  const auto is_freezer = [](const Party* holder) {
    return holder != nullptr && holder->evidence == event::Evidence::kFreeze;
  };
  return is_freezer(harm.blame.holder) && is_freezer(other.blame.holder) &&
         are_one(harm.blame.holder, other.blame.holder);
}

// Threads that queue for their own program's mutex, behind one that is stuck on NFS, have no
// trouble of their own. The same goes for a workload's own file locks, pipes and exits.
bool is_behind_its_own_stuck_task(const Harm& harm, const Harm& other) {
  const auto& chain = harm.blame.long_wait;
  if (!has_trait(cause_of(harm), event::kBehindATask) || !chain || !chain->holder ||
      !is(&*chain->holder, harm.subject.waiter))
    return false;
  return was_seen_in(other, &*chain->holder) ||
         std::ranges::any_of(chain->via,
                             [&](const Party& link) { return was_seen_in(other, &link); });
}

// Whether the harm comes from folded rows, which name no lock or cause. They are the remainder of
// the waiting that the same waiter's other rows show.
bool is_folded(const Harm& harm) {
  return harm.blame.example->lock() == nullptr && harm.blame.example->cause() == nullptr;
}

// When the row table overflows, a row loses its lock's address, and the lock is then named only by
// its slab cache. So one lock can appear under two names. This happens after a thaw, for example,
// when hundreds of waiters each add a row for their wait for a CPU.
bool is_the_same_lock_without_its_name(const Harm& harm, const Harm& other) {
  const event::Lock* vague = harm.blame.example->lock();
  const event::Lock* named = other.blame.example->lock();
  return vague != nullptr && named != nullptr && harm.blame.holder == nullptr &&
         vague->name_source == "slab" && named->name_source != "slab" &&
         vague->slab == named->slab && vague->kind == named->kind;
}

}  // namespace

std::vector<WorkloadKey> parties_to(const Harm& harm) {
  std::vector<WorkloadKey> keys{harm.subject.waiter};
  if (const Party* named = named_in(harm)) keys.push_back(key_of(named->workload));
  for (const Party* link : harm.blame.via) keys.push_back(key_of(link->workload));
  return keys;
}

bool is_other_side(const Harm& harm, const Harm& other) {
  if (harm.stretch.is_deadlock || harm.subject == other.subject) return false;
  if (harm.subject.waiter == other.subject.waiter) {
    return is_behind_the_same_writer(harm, other) || is_behind_the_same_freeze(harm, other) ||
           is_the_rest_of_a_limit(harm, other) || (is_folded(harm) && !is_folded(other)) ||
           is_the_same_lock_without_its_name(harm, other) ||
           is_behind_its_own_stuck_task(harm, other);
  }
  // The root cgroup and the kernel's threads are collections of unrelated tasks, so their incidents
  // never absorb another workload's waiting.
  const Party& victim = *other.blame.example->waiter;
  if (!victim.is_workload() || victim.workload.is_root_cgroup()) return false;
  return is_a_link_of(harm, other) || is_culprits_own_waiting(harm, other);
}

}  // namespace lockblame::analysis
