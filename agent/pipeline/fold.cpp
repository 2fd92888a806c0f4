#include "agent/pipeline/fold.h"

#include <algorithm>
#include <map>

namespace lockblame::agent {
namespace {

using Rows = std::vector<event::Contention>;

// Moves the rows within the limits to `kept`, heaviest first, and gives the others.
template <class Eligible>
Rows keep_best(Rows rows, std::size_t max_rows, Eligible eligible, Rows& kept) {
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.wait.total; });
  // A row's rank is its place among its own waiter's, so one storm cannot hide other waiters.
  std::map<std::string, std::size_t> rows_of_waiter;
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (eligible(rows[i]))
      ranked.emplace_back(rows_of_waiter[rows[i].waiter->workload.cgroup_id]++, i);
  }
  std::ranges::sort(ranked);
  if (max_rows != 0 && ranked.size() > max_rows) ranked.resize(max_rows);
  std::vector<bool> chosen(rows.size());
  for (const auto& [rank, i] : ranked) chosen[i] = true;

  Rows others;
  for (std::size_t i = 0; i < rows.size(); ++i)
    (chosen[i] ? kept : others).push_back(std::move(rows[i]));
  return others;
}

Rows merge(const Rows& rows, bool by_waiter) {
  std::map<std::pair<std::string, std::string>, event::Contention> merged;
  for (const event::Contention& row : rows) {
    event::Contention folded{.interval = row.interval, .relation = "unknown", .folded = true};
    if (by_waiter && row.waiter) {
      folded.relation = row.relation;
      folded.waiter = event::Party{.workload = row.waiter->workload};
    }
    std::pair key(folded.waiter ? folded.waiter->workload.cgroup_id : "", folded.relation);
    merged.try_emplace(std::move(key), std::move(folded)).first->second.wait += row.wait;
  }
  Rows result;
  for (auto& [key, row] : merged) result.push_back(std::move(row));
  return result;
}

}  // namespace

Rows fold(Rows rows, event::Nanos min_wait, std::size_t max_rows) {
  const auto heavy = [&](const event::Contention& row) {
    return row.waiter && row.wait.total >= min_wait;
  };
  const auto named = [&](const event::Contention& row) { return row.lock && heavy(row); };
  Rows kept;
  const Rows unnamed = keep_best(std::move(rows), max_rows, named, kept);
  const Rows rest = keep_best(merge(unnamed, true), max_rows, heavy, kept);
  std::ranges::move(merge(rest, false), std::back_inserter(kept));
  return kept;
}

}  // namespace lockblame::agent
