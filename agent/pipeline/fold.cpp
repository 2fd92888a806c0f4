#include "agent/pipeline/fold.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace lockblame::agent {
namespace {

// Kernel threads wait for disks all day, on a host that is idle too.
constexpr int kRoutineDiscount = 50;

event::Contention without_detail(const event::Contention& row, const event::Wait& wait) {
  return {.interval = row.interval,
          .relation = "unknown",
          .folded = true,
          .wait = wait,
          .blocking = row.blocking};
}

}  // namespace

void Fold::add(std::size_t number, const event::Contention& row) {
  Digest digest{.number = number,
                .has_waiter = row.waiter.has_value(),
                .is_named = row.lock || row.cause,
                .wait = row.wait};
  if (row.waiter) {
    digest.cgroup_id = row.waiter->workload.cgroup_id;
    digest.role = row.waiter->workload.role;
    digest.relation = row.relation;
    digest.is_routine = row.blocking && digest.role == event::kKernelRole;
  }
  digests_.push_back(std::move(digest));
}

bool Fold::is_heavy(const Digest& row) const {
  return row.has_waiter && row.wait.total / (row.is_routine ? kRoutineDiscount : 1) >= min_wait_;
}

Fold::Sifted Fold::sift(const std::vector<Digest>& rows, bool must_be_named) const {
  Places sorted;
  for (const Digest& row : rows) sorted.push_back(&row);
  std::ranges::sort(sorted, std::greater(), [](const Digest* row) { return row->wait.total; });
  // A row's rank is its place among its own waiter's, so one storm cannot hide other waiters.
  std::unordered_map<std::string_view, std::size_t> rows_of_waiter;
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (is_heavy(*sorted[i]) && (sorted[i]->is_named || !must_be_named))
      ranked.emplace_back(rows_of_waiter[sorted[i]->cgroup_id]++, i);
  }
  std::ranges::sort(ranked);
  if (max_rows_ != 0 && ranked.size() > max_rows_) ranked.resize(max_rows_);
  std::vector<bool> chosen(sorted.size());
  for (const auto& [rank, i] : ranked) chosen[i] = true;

  Sifted sifted;
  for (std::size_t i = 0; i < sorted.size(); ++i)
    (chosen[i] ? sifted.kept : sifted.others).push_back(sorted[i]);
  return sifted;
}

std::vector<Fold::Digest> Fold::merge_by_waiter(const Places& rows) {
  std::map<std::array<std::string_view, 3>, std::size_t> places;
  std::vector<Digest> merged;
  for (const Digest* row : rows) {
    const auto [place, is_new] =
        places.try_emplace({row->cgroup_id, row->role, row->relation}, merged.size());
    if (is_new) {
      merged.push_back(*row);
    } else {
      merged[place->second].wait += row->wait;
    }
  }
  return merged;
}

std::vector<event::Contention> Fold::rows(
    const std::function<event::Contention(std::size_t)>& row_numbered) const {
  const Sifted whole = sift(digests_, true);
  const std::vector<Digest> merged = merge_by_waiter(whole.others);
  const Sifted by_waiter = sift(merged, false);

  std::vector<event::Contention> rows;
  rows.reserve(whole.kept.size() + by_waiter.kept.size() + 1);
  for (const Digest* digest : whole.kept) rows.push_back(row_numbered(digest->number));
  for (const Digest* digest : by_waiter.kept) {
    const event::Contention first = row_numbered(digest->number);
    event::Contention& folded = rows.emplace_back(without_detail(first, digest->wait));
    folded.relation = digest->relation;
    folded.waiter = event::Party{.workload = first.waiter->workload};
  }
  if (by_waiter.others.empty()) return rows;
  event::Wait rest;
  for (const Digest* digest : by_waiter.others) rest += digest->wait;
  rows.push_back(without_detail(row_numbered(by_waiter.others.front()->number), rest));
  return rows;
}

}  // namespace lockblame::agent
