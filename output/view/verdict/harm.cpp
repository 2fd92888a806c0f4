#include "output/view/verdict/harm.h"

#include <algorithm>
#include <ranges>

namespace lockblame::view {
namespace {

using namespace std::chrono_literals;
using event::Nanos;
using Harms = std::map<std::pair<std::string, std::string>, Harm>;  // by waiter and label

constexpr Nanos kOutage = 1s;
constexpr Nanos kLeastSignificant = 100ms;
// A holder stands out with this much of all workloads' holding, and this much of the whole wait.
constexpr double kClearLead = 0.6;
constexpr double kFairPart = 0.2;
// A workload that is behind another's harm is the story only if its own is this many times more.
constexpr int kFarWorse = 10;

bool is_at_least(Nanos part, double share, Nanos whole) {
  return part >= whole * share;
}

Nanos time_in(const Harm& harm, auto is_counted) {
  Nanos sum{};
  for (const Row* row : harm.rows) sum += is_counted(*row) ? row->wait.total : Nanos{};
  return sum;
}

Nanos longest_stall(const Harm& harm) {
  return harm.stalls.empty() ? Nanos{} : harm.stalls.front()->duration;
}

bool names_a_workload(const Row& row) {
  return !is_placeholder(row.cells[kHolderCell]);
}

Harms gather(const Summary& summary, std::span<const event::Stall> stuck_now) {
  Harms harms;
  std::map<std::string, Nanos> of_waiter;
  for (const Row* row : summary.blame().ranked()) {
    of_waiter[row->cells[kWaiterCell]] += row->wait.total;
    Harm& harm = harms[{row->cells[kWaiterCell], row->cells[kLockCell]}];
    harm.rows.push_back(row);
    harm.time += row->wait.total;
  }
  const auto add = [&harms](const event::Stall& stall) {
    const event::Contention row = stall.as_row();
    harms[{cell(Key::kWaiter, row), cell(Key::kLock, row)}].stalls.push_back(&stall);
  };
  std::ranges::for_each(stuck_now, add);
  if (stuck_now.empty()) {
    for (const StallRecord* record : summary.stalls().longest()) add(record->stall);
  }
  for (auto& [key, harm] : harms) {
    std::tie(harm.waiter, harm.label) = key;
    harm.time = std::max(harm.time, longest_stall(harm));
    harm.all_waiting = std::max(of_waiter[harm.waiter], harm.time);
  }
  return harms;
}

// Kernel threads wait all day, so only a long wait of theirs counts. An interrupt has no name.
bool is_significant(const Harm& harm, const Summary& summary) {
  if (longest_stall(harm) >= kOutage) return true;
  if (is_placeholder(harm.waiter)) return false;
  if (harm.time >= std::max(kLeastSignificant, summary.runs().watched() / 100)) return true;
  const auto strain = summary.strains().find(harm.waiter);
  return strain != summary.strains().end() && strain->second.worst().waiting >= kOutage &&
         harm.time >= kOutage;
}

// In a storm most short waits have only a suspect. They count here for a workload that is also the
// heaviest proved holder, and against it if the suspect is another.
bool is_unsampled(const Row& row) {
  return row.heaviest.basis == "owner";
}

Nanos with_unsampled(const Row& proved, const Harm& harm) {
  return proved.wait.total + time_in(harm, [&](const Row& row) {
           return is_unsampled(row) && row.heaviest.suspect == proved.cells[kHolderCell];
         });
}

// Waiting for a CPU is nobody's hold, and is left out of the whole.
void find_holder(Harm& harm) {
  const Nanos held = time_in(harm, names_a_workload) + time_in(harm, is_unsampled);
  const Nanos whole = time_in(harm, [](const Row& row) { return row.heaviest.reason != "wakeup"; });
  auto row =
      std::ranges::find_if(harm.rows, [](const Row* each) { return names_a_workload(*each); });
  const bool is_much_held = row != harm.rows.end() && is_at_least(held, kFairPart, whole);
  if (!is_much_held) {
    row = std::ranges::find(harm.rows, "(kernel)",
                            [](auto* each) { return each->cells[kHolderCell]; });
  }
  if (row != harm.rows.end() && is_at_least(with_unsampled(**row, harm), kClearLead, held) &&
      is_at_least(with_unsampled(**row, harm), kFairPart, whole)) {
    harm.holders_row = *row;
    harm.holder = (*row)->cells[kHolderCell];
    harm.is_own = (*row)->heaviest.relation == "self";
    return;
  }
  // A reader may be proved only as it lets go, and a stall comes before its rows do.
  if (is_much_held || harm.stalls.empty()) return;
  const event::Stall& stall = *harm.stalls.front();
  if (!stall.holder || !is_at_least(stall.duration, 0.5, harm.time / std::max(stall.waiters, 1U)))
    return;
  harm.holder = workload_name(*stall.holder);
  harm.is_own = stall.relation == "self";
}

// These two are waits for something that the task itself has just asked of the kernel.
bool is_own_request(std::string_view cause) {
  return cause == "rcu" || cause == "work";
}

bool is_fellow_victim(const event::Party& holder) {
  return event::is_stuck_too(holder) && !(holder.cause && is_own_request(holder.cause->kind));
}

void follow_holder(Harm& harm) {
  if (harm.holder.empty()) return;
  double held_up_seconds = 0;
  for (const event::Stall* stall : harm.stalls) {
    if (!stall->holder || workload_name(*stall->holder) != harm.holder) continue;
    if (!stall->root_cause && !is_fellow_victim(*stall->holder)) continue;
    held_up_seconds +=
        std::chrono::duration<double>(stall->duration).count() * std::max(stall->waiters, 1U);
    if (harm.chain == nullptr) harm.chain = stall;
  }
  const Nanos held = harm.holders_row != nullptr ? harm.holders_row->wait.total : harm.time;
  if (held_up_seconds < std::chrono::duration<double>(held).count() / 2) harm.chain = nullptr;
  if (harm.chain == nullptr) {
    harm.culprit = harm.is_own ? harm.waiter : harm.holder;
  } else if (harm.chain->root_cause) {
    harm.culprit = workload_name(*harm.chain->root_cause);
  }
  if (is_placeholder(harm.culprit)) harm.culprit.clear();
}

void find_suspect(Harm& harm) {
  if (!harm.holder.empty()) return;
  const auto has_suspect = [](const Row& row) { return !row.heaviest.suspect.empty(); };
  const auto row = std::ranges::find_if(harm.rows, [&](auto* each) { return has_suspect(*each); });
  if (row != harm.rows.end() && is_at_least((*row)->wait.total, kFairPart, harm.time) &&
      is_at_least((*row)->wait.total, kClearLead, time_in(harm, has_suspect))) {
    harm.suspect = (*row)->heaviest.suspect;
    harm.basis = (*row)->heaviest.basis;
  } else if (!harm.stalls.empty() && harm.stalls.front()->suspect &&
             is_at_least(longest_stall(harm), 0.5, harm.time)) {
    harm.suspect = workload_name(*harm.stalls.front()->suspect);
    harm.basis = harm.stalls.front()->suspect->basis;
  }
  if (is_placeholder(harm.suspect) || harm.suspect == harm.waiter) harm.suspect.clear();
}

// All the waiting on this lock that a workload's holds made among workloads, itself included.
Nanos waiting_behind(const std::string& holder, const std::string& label, const Harms& harms) {
  Nanos sum{};
  for (const auto& [key, harm] : harms) {
    if (harm.label == label && !is_placeholder(harm.waiter))
      sum += time_in(harm, [&](const Row& row) { return row.cells[kHolderCell] == holder; });
  }
  return sum;
}

// A workload that floods a lock also waits for it, and with its many tasks it can wait longer on
// its victim than the victim does on it. The culprit is the one that keeps clearly more tasks
// waiting.
void weigh_both_ways(Harm& harm, const Harms& harms, const Summary& summary) {
  if (harm.holder == harm.waiter || harm.is_own) return;
  if (harm.holders_row == nullptr || harm.culprit != harm.holder) return;
  const Row* reverse = summary.blame().find({harm.holder, harm.label, harm.waiter});
  if (reverse == nullptr) return;
  harm.is_mutual = !is_at_least(waiting_behind(harm.holder, harm.label, harms), 1.25,
                                waiting_behind(harm.waiter, harm.label, harms));
  // In a close contest, the side that waits far more in all is likelier the flood than its victim.
  const bool is_close = reverse->wait.total >= harm.holders_row->wait.total / 3;
  harm.is_mutual |=
      is_close && harms.at({harm.holder, harm.label}).all_waiting < harm.all_waiting / 1.5;
  if (harm.is_mutual) harm.culprit.clear();
}

bool is_from_outside(const Harm& harm) {
  return !harm.suspect.empty() || (!harm.culprit.empty() && harm.culprit != harm.waiter);
}

// Whether `harm` is only the other side of `other`: the culprit's own waiting, or a link of a
// chain.
bool is_explained_by(const Harm& harm, const Harm& other) {
  const bool is_link = other.chain != nullptr && other.holder == harm.waiter;
  const bool is_behind = other.culprit == harm.waiter || other.suspect == harm.waiter;
  if (other.waiter == harm.waiter || other.waiter == "/" || is_placeholder(other.waiter) ||
      !(is_link || is_behind))
    return false;
  if (is_link) return other.time >= harm.time / 2;
  if (is_from_outside(harm)) return other.time > harm.time;
  return harm.label == other.label || other.time >= harm.time / kFarWorse ||
         (!harm.rows.empty() && is_own_request(harm.rows.front()->heaviest.what));
}

// Ten threads that wait through one second lose one second. Short waits that nobody else is behind
// are mostly a workload's ordinary work, and the root cgroup is no one workload.
double weight_of(const Harm& harm, const Summary& summary) {
  const Nanos longest = longest_stall(harm);
  const Nanos wall = std::max(std::min(harm.time, summary.runs().watched()), longest);
  double weight = std::chrono::duration<double>(wall + (harm.time - wall) / 1000).count();
  if (!is_from_outside(harm) && !harm.is_mutual && longest < kOutage) weight /= 4;
  return harm.waiter == "/" || is_placeholder(harm.waiter) ? weight / 10 : weight;
}

bool is_deadlock(const Harm& harm) {
  return std::ranges::any_of(harm.stalls, [](auto* stall) {
    return stall->deadlock && (stall->ongoing || stall->duration >= kOutage);
  });
}

}  // namespace

Harm harm_of(const Row& row) {
  Harm harm{row.cells[kWaiterCell], row.cells[kLockCell], row.wait.total, row.wait.total, {&row}};
  find_holder(harm);
  follow_holder(harm);
  find_suspect(harm);
  return harm;
}

std::optional<Harm> worst_harm(const Summary& summary, std::span<const event::Stall> stuck_now) {
  constexpr std::size_t kMostWeighed = 100;
  Harms harms = gather(summary, stuck_now);
  std::vector<Harm*> significant;
  for (auto& [key, harm] : harms) {
    if (stuck_now.empty() ? is_significant(harm, summary) : !harm.stalls.empty())
      significant.push_back(&harm);
  }
  for (Harm* harm : significant) {
    find_holder(*harm);
    follow_holder(*harm);
    find_suspect(*harm);
  }
  const auto rank = [&](const Harm* harm) {
    return std::tuple(is_deadlock(*harm), weight_of(*harm, summary), std::string_view(harm->waiter),
                      std::string_view(harm->label));
  };
  std::ranges::sort(significant, std::greater(), rank);
  significant.resize(std::min(significant.size(), kMostWeighed));
  for (Harm* harm : significant) weigh_both_ways(*harm, harms, summary);
  std::ranges::sort(significant, std::greater(), rank);
  if (significant.empty()) return std::nullopt;
  const auto worst = std::ranges::find_if(significant, [&](const Harm* harm) {
    return is_deadlock(*harm) || std::ranges::none_of(significant, [&](auto* other) {
             return is_explained_by(*harm, *other);
           });
  });
  return worst == significant.end() ? *significant.front() : **worst;
}

}  // namespace lockblame::view
