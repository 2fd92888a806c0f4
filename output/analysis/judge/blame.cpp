#include "output/analysis/judge/blame.h"

#include <algorithm>

namespace lockblame::analysis {
namespace {

using event::Party;
using event::Relation;
using event::WorkloadKey;
using Candidate = Observations::Parties::value_type;
using Outcome = Blame::Outcome;

constexpr WorkloadKey kKernel = 0;

const event::Waiting& example_of(const PartyObservations& party) {
  return party.row.wait ? *party.row.wait : *party.long_wait.wait;
}

const Candidate* heaviest_of(const Observations::Parties& parties, Nanos PartyObservations::* time,
                             auto is_eligible) {
  const Candidate* found = nullptr;
  for (const Candidate& each : parties) {
    const Nanos most = found != nullptr ? found->second.*time : Nanos{};
    if (each.second.*time > most && is_eligible(each)) found = &each;
  }
  return found;
}

class Inquiry {
 public:
  explicit Inquiry(const Observations& seen)
      : seen_(seen), waiter_(key_of(seen.example()->waiter->workload)) {
    // Decide whether the waiter's waits behind its own tasks count. Short ones are ordinary work,
    // and must not hide a neighbour that holds the same lock. So they count only if the cause is a
    // limit, if there is a long wait, or if nobody else held the waiter up.
    const event::Cause* cause = seen.example()->cause();
    const bool is_limit = cause != nullptr && facts_of(cause->kind).nature == event::Nature::kLimit;
    counts_itself_ = is_limit || seen.in_long_waits > Nanos{} ||
                     seen.behind_others + seen.behind_kernel == Nanos{};
    blame_.example = seen.example();
    blame_.long_wait = seen.long_wait.wait;
    blame_.relation = blame_.example->relation;
    blame_.whole = seen.total - (counts_itself_ ? Nanos{} : seen.behind_itself);
  }

  Blame run() && {
    if (const Candidate* holder = find_holder()) {
      name_holder(holder->second);
    } else {
      name_suspect();
    }
    if (blame_.example->is_for(event::CauseKind::kCpu) && blame_.example->cpu) weigh_use_of_cpus();
    return std::move(blame_);
  }

 private:
  [[nodiscard]] bool is_counted(const Candidate& party) const {
    return counts_itself_ || party.first != waiter_ ||
           example_of(party.second).relation == Relation::kUnknown;
  }

  // The time for which `holder` is proved to have held the lock, plus the time for which it is only
  // suspected because the probes did not sample the wait. When a lock is heavily contended, most
  // short waits are not sampled. Without their time, even the true holder would seem to have caused
  // only a small share of the waiting.
  [[nodiscard]] Nanos with_unsampled(const Candidate& holder) const {
    const auto suspect = seen_.suspects.find(holder.first);
    return holder.second.in_rows +
           (suspect == seen_.suspects.end() ? Nanos{} : suspect->second.unsampled);
  }

  [[nodiscard]] Nanos held_by_workloads() const {
    Nanos held{};
    for (const Candidate& each : seen_.holders) {
      if (each.first != kKernel && is_counted(each)) add_time(held, each.second.in_rows);
    }
    for (const Candidate& each : seen_.suspects) {
      if (is_counted(each)) add_time(held, each.second.unsampled);
    }
    return held;
  }

  // Returns the holder that caused clearly the most waiting, or null. Its time is compared with
  // `whole`, which is all the waiting, less the time that woken waiters spent waiting for a CPU,
  // since no holder caused that. A wait that is still going on is not yet fully in the per-window
  // sums, so `whole` is raised to at least the time in long waits.
  const Candidate* find_holder() {
    const Nanos whole = std::max(blame_.whole - seen_.without_a_cpu, seen_.in_long_waits);
    const Nanos held = held_by_workloads();
    const Candidate* first =
        heaviest_of(seen_.holders, &PartyObservations::in_rows,
                    [&](auto& each) { return each.first != kKernel && is_counted(each); });
    const bool is_much_held = first != nullptr && share_of(held, whole) >= threshold::kFairPart;
    if (!is_much_held) {
      first = heaviest_of(seen_.holders, &PartyObservations::in_rows,
                          [](auto& each) { return each.first == kKernel; });
    }
    if (first != nullptr && with_unsampled(*first) >= held * threshold::kClearLead &&
        share_of(with_unsampled(*first), whole) >= threshold::kFairPart) {
      blame_.proved = first->second.in_rows;
      return first;
    }
    blame_.has_several_holders = is_much_held;
    return is_much_held ? nullptr : first_in_long_waits(seen_.holders);
  }

  // Returns the holder or suspect that is behind most of the time in stalls and hangs, or null. The
  // per-window sums (rows) can miss such a party for two reasons. A task that holds a read lock may
  // be identified only when it unlocks, and a stall is reported before its window's rows are.
  [[nodiscard]] const Candidate* first_in_long_waits(const Observations::Parties& parties) const {
    const Candidate* first =
        heaviest_of(parties, &PartyObservations::in_long_waits, [](auto&) { return true; });
    if (first == nullptr) return nullptr;
    const Nanos time = first->second.in_long_waits;
    const Nanos of_one_task = seen_.total / std::max(first->second.long_wait.wait->waiters, 1U);
    const bool stands_out =
        share_of(time, seen_.in_long_waits) >= threshold::kClearLead && time >= of_one_task / 2;
    return stands_out ? first : nullptr;
  }

  void take_examples_of(const PartyObservations& party, bool is_by_rows) {
    blame_.long_wait = party.long_wait.wait;
    blame_.example = is_by_rows ? party.row.wait : blame_.long_wait;
    blame_.relation = blame_.example->relation;
  }

  void name_holder(const PartyObservations& holder) {
    take_examples_of(holder, blame_.proved > Nanos{});
    blame_.longest_hold = holder.longest_hold;
    blame_.holder = &*blame_.example->holder;
    const Nanos held = std::max(holder.in_rows, holder.in_long_waits);
    if (holder.chain.wait && holder.stuck_meanwhile >= held / 2) return follow(holder.chain.wait);
    blame_.outcome = is_mutual(holder) ? Outcome::kMutual : Outcome::kHolder;
    if (blame_.outcome == Outcome::kHolder && blame_.holder->is_workload())
      blame_.culprit = blame_.holder;
  }

  // On a full host every workload waits for CPUs that the others are using, and none is to blame
  // for taking its share. So clear the holder and the culprit, unless something else explains the
  // waiting, such as a holder that uses far more CPU time than the waiter.
  void weigh_use_of_cpus() {
    const event::CpuFacts& cpu = *blame_.example->cpu;
    const bool is_own = blame_.holder != nullptr && key_of(blame_.holder->workload) == waiter_;
    const bool stands_out =
        blame_.holder != nullptr && (!blame_.holder->is_workload() ||
                                     event::takes_far_more_cpu(cpu.holder_cpus, cpu.waiter_cpus));
    const bool is_hidden = !blame_.example->holder && blame_.relation != Relation::kUnknown;
    if (is_own || stands_out || is_hidden ||
        blame_.example->unknown_reason == event::Reason::kSteal)
      return;
    blame_.outcome = Outcome::kHostIsFull;
    blame_.holder = blame_.culprit = nullptr;
  }

  void follow(const std::shared_ptr<const event::LongWait>& chain) {
    blame_.long_wait = chain;
    blame_.holder = chain->holder ? &*chain->holder : &*chain->suspect;
    const Party* root = chain->root_cause ? &*chain->root_cause : nullptr;
    // In a deadlock among its own tasks, the workload is the only one that can end it.
    const bool is_own_deadlock = chain->deadlock && chain->relation == Relation::kSelf &&
                                 std::ranges::all_of(chain->via, [this](const Party& link) {
                                   return key_of(link.workload) == waiter_;
                                 });
    if (is_own_deadlock) root = blame_.holder;
    if (root != nullptr && root->is_workload()) blame_.culprit = root;
    if (root == nullptr && chain->root_suspect) blame_.suspect = &*chain->root_suspect;
    const Party* last = root != nullptr ? root : blame_.suspect;
    const WorkloadKey root_key = last != nullptr ? key_of(last->workload) : waiter_;
    if (root == nullptr) {
      blame_.outcome = Outcome::kStuckHolder;
    } else {
      const bool is_the_holder = root_key == key_of(blame_.holder->workload);
      blame_.outcome = is_the_holder ? Outcome::kHolder : Outcome::kRootCause;
    }
    std::vector<WorkloadKey> named{waiter_, root_key};
    const auto add_link = [&](const Party& link) {
      const WorkloadKey key = key_of(link.workload);
      if (std::ranges::count(named, key) > 0) return;
      named.push_back(key);
      blame_.via.push_back(&link);
    };
    add_link(*blame_.holder);
    std::ranges::for_each(chain->via, add_link);
  }

  // Whether the waiter and the holder hold each other up, so that neither is the culprit. A
  // workload that floods a lock also waits for it, and summed over its many tasks it can wait
  // longer than its victim does. So the holder is blamed only if it causes clearly more waiting on
  // this lock, among all workloads, than the waiter does.
  [[nodiscard]] bool is_mutual(const PartyObservations& holder) const {
    if (holder.behind_waiter == Nanos{} || blame_.proved == Nanos{}) return false;
    if (holder.caused < seen_.caused * threshold::kClearlyMore) return true;
    // If each side waits a similar time for the other, compare how long each waits in total, on all
    // locks and causes. If the waiter's total is far above the holder's, the waiter is more likely
    // to be flooding the lock than to be a victim, so the holder is not blamed.
    const bool is_close = holder.behind_waiter >= holder.in_rows / 3;
    return is_close && holder.all_waiting < seen_.all_waiting / 1.5;
  }

  void name_suspect() {
    Nanos suspected{};
    for (const Candidate& each : seen_.suspects) {
      if (is_counted(each) && each.first != waiter_) add_time(suspected, each.second.in_rows);
    }
    const auto is_another = [this](auto& each) {
      return each.first != kKernel && each.first != waiter_;
    };
    const Candidate* first = heaviest_of(seen_.suspects, &PartyObservations::in_rows, is_another);
    const Nanos time = first != nullptr ? first->second.in_rows : Nanos{};
    const bool is_by_rows =
        share_of(time, std::max(blame_.whole, seen_.in_long_waits)) >= threshold::kFairPart &&
        share_of(time, suspected) >= threshold::kClearLead;
    if (!is_by_rows) first = first_in_long_waits(seen_.suspects);
    if (first == nullptr || !is_another(*first) || is_mutual_suspicion(first->second)) return;
    take_examples_of(first->second, is_by_rows);
    // The suspect may be next in line for the lock but unable to run. If that explains at least
    // half of its time, follow the chain on to what stops it: the workload that has its CPU, or its
    // CPU limit.
    const PartyObservations& next = first->second;
    if (next.chain.wait && next.stuck_meanwhile >= std::max(next.in_rows, next.in_long_waits) / 2)
      return follow(next.chain.wait);
    blame_.suspect = &*blame_.example->suspect;
  }

  // A workload that floods a lock also waits for it, and those waits can name its victim as their
  // suspect. So if the suspect and the waiter wait for each other, name the suspect only if it
  // causes clearly more waiting than the waiter does. Returns true if it does not.
  [[nodiscard]] bool is_mutual_suspicion(const PartyObservations& suspect) const {
    return suspect.behind_waiter > Nanos{} &&
           suspect.caused < seen_.caused * threshold::kClearlyMore;
  }

  const Observations& seen_;
  WorkloadKey waiter_;
  bool counts_itself_ = false;
  Blame blame_;
};

}  // namespace

const Party* Blame::root_cause() const {
  if (!long_wait || !long_wait->root_cause) return nullptr;
  const auto& first = long_wait->holder ? long_wait->holder : long_wait->suspect;
  return first && holder == &*first ? &*long_wait->root_cause : nullptr;
}

Blame find_blame(const Observations& seen) {
  return Inquiry(seen).run();
}

Blame blame_of(const event::Row& row) {
  auto waiting = std::make_shared<event::Waiting>(row);
  if (!waiting->waiter) waiting->waiter.emplace();
  Observations seen;
  seen.add_row(waiting, std::max(row.wait.total, Nanos(1)), row.hold.max);
  return find_blame(seen);
}

Blame blame_of(const event::LongWait& wait) {
  auto copy = std::make_shared<event::LongWait>(wait);
  copy->duration = std::clamp(wait.duration, Nanos(1), kLongestTime);
  Observations seen;
  seen.add_long_wait(copy, copy->duration, true);
  return find_blame(seen);
}

}  // namespace lockblame::analysis
