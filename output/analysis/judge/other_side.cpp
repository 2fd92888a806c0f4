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

// `party` is a holder or the like in another incident's events. Returns true if it is the waiter of
// `harm`, and those events show it waiting for the same sort of thing as it does in `harm`.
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
// same problem. The result is false if it waits because of a third workload, or hangs on something
// unrelated to `other`. Such waiting is an incident of its own.
bool is_culprits_own_waiting(const Harm& harm, const Harm& other) {
  if (!is(named_in(other), harm.subject.waiter)) return false;
  const Party* behind = named_in(harm);
  if (behind != nullptr && !is(behind, harm.subject.waiter) && !is(behind, other.subject.waiter))
    return false;
  const CauseKind cause = cause_of(harm);
  // If the culprit is blamed for hogging a CPU, its own waits for a CPU are part of the same
  // problem, but its other waits are not.
  if (cause_of(other) == CauseKind::kCpu) return is_about_the_cpu(cause);
  const bool is_own_request = cause == CauseKind::kRcu || cause == CauseKind::kWork;
  const bool is_same_thing = harm.subject.awaited == other.subject.awaited ||
                             (cause != CauseKind::kNone && are_alike(cause, cause_of(other)));
  return is_same_thing || is_own_request || was_seen_in(harm, other.blame.holder) ||
         was_seen_in(harm, other.blame.culprit) ||
         (harm.stretch.longest_wait < threshold::kLongWait && harm.blame.via.empty() &&
          !harm.blame.has_several_holders);
}

// Whether `harm` is waiting for a disk that is really due to the memory or I/O limit in `other`.
// The agent cannot attribute every such wait to the limit. A thrashing workload also waits for
// pages that the agent did not see being evicted, and some reads wait before the agent has found
// the cgroup's io.max setting.
bool is_the_rest_of_a_limit(const Harm& harm, const Harm& other) {
  const CauseKind limit = cause_of(other);
  return has_trait(cause_of(harm), event::kOnADisk) && named_in(harm) == nullptr &&
         (limit == CauseKind::kMemoryLimit || limit == CauseKind::kIoLimit) &&
         harm.stretch.held_up < other.stretch.held_up;
}

// Whether the same workload froze a file system in both. A frozen file system blocks its writers on
// several different locks, and should give only one incident.
bool is_behind_the_same_freeze(const Harm& harm, const Harm& other) {
  const auto is_freezer = [](const Party* holder) {
    return holder != nullptr && holder->evidence == event::Evidence::kFreeze;
  };
  return is_freezer(harm.blame.holder) && is_freezer(other.blame.holder) &&
         are_one(harm.blame.holder, other.blame.holder);
}

// Whether the waiter of `harm` only waits for one of its own tasks, which is stuck as `other`
// describes. For example, threads queue for their program's mutex while its holder is stuck on NFS.
// That is one problem and not two. The same goes for a workload's own file locks, pipes and exits.
bool is_behind_its_own_stuck_task(const Harm& harm, const Harm& other) {
  const auto& chain = harm.blame.long_wait;
  if (!has_trait(cause_of(harm), event::kBehindATask) || !chain || !chain->holder ||
      !is(&*chain->holder, harm.subject.waiter))
    return false;
  return was_seen_in(other, &*chain->holder) ||
         std::ranges::any_of(chain->via,
                             [&](const Party& link) { return was_seen_in(other, &link); });
}

// Whether `harm` comes from folded rows. The agent merges ("folds") a workload's smallest sums of
// waits into one that names no lock or cause, so it is only the remainder of the waiter's waiting.
bool is_folded(const Harm& harm) {
  return harm.blame.example->lock() == nullptr && harm.blame.example->cause() == nullptr;
}

// Whether `harm` is about the same lock as `other`, under a vaguer name. When the probes' table of
// summed waits is full, they record a wait without its lock's address, and the lock is then named
// only after its slab cache. The table can fill after a file system is thawed, for example, when
// hundreds of woken tasks each add an entry for their wait for a CPU.
bool is_the_same_lock_without_its_name(const Harm& harm, const Harm& other) {
  const event::Lock* vague = harm.blame.example->lock();
  const event::Lock* named = other.blame.example->lock();
  return vague != nullptr && named != nullptr && harm.blame.holder == nullptr &&
         vague->name_source == "slab" && named->name_source != "slab" &&
         vague->slab == named->slab && vague->kind == named->kind;
}

// Whether `harm` is only the part of the waiting in `other` that lost its lock's name. If it is
// over twice as large it is no mere remainder, and leaving it out would hide most of the time lost.
bool is_the_unnamed_remainder(const Harm& harm, const Harm& other) {
  const bool is_unnamed =
      (is_folded(harm) && !is_folded(other)) || is_the_same_lock_without_its_name(harm, other);
  return is_unnamed && harm.stretch.held_up <= 2 * other.stretch.held_up;
}

}  // namespace

std::vector<WorkloadKey> parties_to(const Harm& harm) {
  std::vector<WorkloadKey> keys{harm.subject.waiter};
  if (const Party* named = named_in(harm)) keys.push_back(key_of(named->workload));
  for (const Party* link : harm.blame.via) keys.push_back(key_of(link->workload));
  return keys;
}

bool is_on_the_same_busy_disk(const Harm& harm, const Harm& other) {
  return harm.subject.waiter == other.subject.waiter && harm.blame.holder == nullptr &&
         other.blame.holder == nullptr && has_trait(cause_of(harm), event::kOnADisk) &&
         are_alike(cause_of(harm), cause_of(other)) &&
         are_one(harm.blame.suspect, other.blame.suspect);
}

bool is_other_side(const Harm& harm, const Harm& other) {
  if (harm.stretch.is_deadlock || harm.subject == other.subject) return false;
  if (harm.subject.waiter == other.subject.waiter) {
    return is_on_the_same_busy_disk(harm, other) || is_behind_the_same_freeze(harm, other) ||
           is_the_rest_of_a_limit(harm, other) || is_the_unnamed_remainder(harm, other) ||
           is_behind_its_own_stuck_task(harm, other);
  }
  // The root cgroup and the kernel's threads are collections of unrelated tasks, so another
  // workload's waiting never counts as a side effect of their incidents.
  const Party& victim = *other.blame.example->waiter;
  if (!victim.is_workload() || victim.workload.is_root_cgroup()) return false;
  return is_a_link_of(harm, other) || is_culprits_own_waiting(harm, other);
}

}  // namespace lockblame::analysis
