#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {
namespace {

using event::Relation;

// Bounds memory, because short-lived holders can come and go for hours. The parties with the least
// time are dropped, since they are too small to be blamed.
constexpr std::size_t kMostParties = 32;

void add_parties(Observations::Parties& sums, const Observations::Parties& more) {
  for (const auto& [key, party] : more) sums[key] += party;
  while (sums.size() > kMostParties) {
    sums.erase(std::ranges::min_element(sums, {}, [](const auto& each) {
      return std::max(each.second.in_rows, each.second.in_long_waits);
    }));
  }
}

Nanos thread_time(Nanos wall_time, std::uint32_t waiters) {
  const Nanos::rep tasks = std::max(waiters, 1U);
  return std::min(wall_time, kLongestTime / tasks) * tasks;
}

}  // namespace

void PartyObservations::operator+=(const PartyObservations& more) {
  using Party = PartyObservations;
  for (const auto time :
       {&Party::in_rows, &Party::unsampled, &Party::in_long_waits, &Party::stuck_meanwhile,
        &Party::caused, &Party::behind_waiter, &Party::all_waiting}) {
    add_time(this->*time, more.*time);
  }
  longest_hold = std::max(longest_hold, more.longest_hold);
  row.offer(more.row);
  long_wait.offer(more.long_wait);
  chain.offer(more.chain);
}

void Observations::add_row(const std::shared_ptr<const event::Waiting>& waiting, Nanos time,
                           Nanos longest_hold) {
  add_time(total, time);
  row.offer({waiting, time});
  if (waiting->unknown_reason == event::Reason::kWakeup) add_time(without_a_cpu, time);
  if (waiting->relation == Relation::kSelf) add_time(behind_itself, time);
  if (is_another_workload(waiting->relation)) add_time(behind_others, time);
  if (waiting->is_held_by_the_kernel()) add_time(behind_kernel, time);
  if (waiting->holder) {
    holders[key_of(waiting->holder->workload)] +=
        {.in_rows = time, .longest_hold = longest_hold, .row = {waiting, time}};
  } else if (const auto& suspect = waiting->suspect) {
    const event::WorkloadKey key = key_of(suspect->workload);
    const Nanos unsampled = suspect->basis == event::Basis::kOwner ? time : Nanos{};
    // The row (sum of waits) with the largest weight is kept as the example for this suspect.
    // Favour one that says what holds the suspect back, such as a memory limit, since that explains
    // far more. The first rows lack this, because the agent needs some seconds to see that a
    // suspect thrashes.
    const Nanos weight = suspect->cause ? 10 * time : time;
    suspects[key] += {.in_rows = time, .unsampled = unsampled, .row = {waiting, weight}};
    if (key == key_of(waiting->waiter->workload)) {
      add_time(behind_itself, time);
    } else if (suspect->is_workload()) {
      add_time(behind_others, time);
    }
  }
}

void Observations::add_long_wait(const std::shared_ptr<const event::LongWait>& wait, Nanos lifetime,
                                 bool is_long) {
  const Heaviest<event::LongWait> it{wait, wait->duration};
  PartyObservations party{.in_long_waits = is_long ? wait->duration : Nanos{}, .long_wait = it};
  add_time(in_long_waits, party.in_long_waits);
  long_wait.offer(it);
  if (wait->root_cause || (wait->holder && wait->holder->is_stuck_too())) {
    party.stuck_meanwhile = thread_time(lifetime, wait->waiters);
    party.chain = it;
  }
  if (wait->holder) {
    add_parties(holders, {{key_of(wait->holder->workload), party}});
  } else if (wait->suspect) {
    add_parties(suspects, {{key_of(wait->suspect->workload), party}});
  }
}

void Observations::operator+=(const Observations& more) {
  using All = Observations;
  for (const auto time : {&All::total, &All::behind_itself, &All::behind_others,
                          &All::behind_kernel, &All::without_a_cpu, &All::in_long_waits,
                          &All::caused, &All::all_waiting, &All::part_of_time_blocked}) {
    add_time(this->*time, more.*time);
  }
  row.offer(more.row);
  long_wait.offer(more.long_wait);
  add_parties(holders, more.holders);
  add_parties(suspects, more.suspects);
}

std::shared_ptr<const event::Waiting> Observations::example() const {
  if (!row.wait || in_long_waits > Nanos{}) return long_wait.wait;
  return row.wait;
}

}  // namespace lockblame::analysis
