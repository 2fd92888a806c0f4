#include "agent/pipeline/fold.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace lockblame::agent {
namespace {

// Kernel threads wait for disks all day, even on an idle host. So their waits outside locks must
// add up to this many times `min_wait` to be reported separately, and not merged with other small
// waits.
constexpr int kRoutineDiscount = 50;

event::Row without_detail(const event::Row& row, const event::Wait& wait) {
  event::Row folded;
  if (!row.is_for_a_lock()) folded.awaited = event::Cause{};
  folded.interval = row.interval;
  folded.folded = true;
  folded.wait = wait;
  return folded;
}

}  // namespace

void Fold::add(std::size_t number, const event::Row& row) {
  Digest digest{.number = number,
                .has_waiter = row.waiter.has_value(),
                .is_named = row.lock() != nullptr || row.cause() != nullptr,
                .wait = row.wait,
                .lost_cpu_time = row.cpu.value_or(event::CpuFacts{}).lost};
  if (row.waiter) {
    digest.cgroup_id = row.waiter->workload.cgroup_id;
    digest.workload = key_of(row.waiter->workload);
    digest.role = row.waiter->workload.role;
    digest.relation = row.relation;
    digest.is_routine = !row.is_for_a_lock() && row.waiter->is_kernel_thread();
  }
  digests_.push_back(std::move(digest));
}

bool Fold::is_heavy(const Digest& row) const {
  return row.has_waiter && row.wait.total / (row.is_routine ? kRoutineDiscount : 1) >= min_wait_;
}

Fold::Sifted Fold::sift(const std::vector<Digest>& rows, bool must_be_named,
                        std::size_t max_rows) const {
  Digests sorted;
  for (const Digest& row : rows) sorted.push_back(&row);
  std::ranges::sort(sorted, std::greater(), [](const Digest* row) { return row->wait.total; });
  // Rank each row within its own workload, and choose every workload's largest row before any
  // workload's second. That way a workload with many large rows, or with hundreds of child cgroups,
  // cannot push out the rows of other workloads.
  std::unordered_map<event::WorkloadKey, std::size_t> rows_of_workload;
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (is_heavy(*sorted[i]) && (sorted[i]->is_named || !must_be_named))
      ranked.emplace_back(rows_of_workload[sorted[i]->workload]++, i);
  }
  std::ranges::sort(ranked);
  Sifted sifted{.is_crowded = max_rows != 0 && ranked.size() > max_rows};
  if (sifted.is_crowded) ranked.resize(max_rows);
  std::vector<bool> chosen(sorted.size());
  for (const auto& [rank, i] : ranked) chosen[i] = true;
  for (std::size_t i = 0; i < sorted.size(); ++i)
    (chosen[i] ? sifted.kept : sifted.others).push_back(sorted[i]);
  return sifted;
}

std::vector<Fold::Digest> Fold::merge_by_waiter(const Digests& rows) {
  std::map<std::tuple<std::string_view, event::Role, event::Relation>, std::size_t> places;
  std::vector<Digest> merged;
  for (const Digest* row : rows) {
    const auto [place, is_new] =
        places.try_emplace({row->cgroup_id, row->role, row->relation}, merged.size());
    if (is_new) {
      merged.push_back(*row);
    } else {
      merged[place->second].wait += row->wait;
      merged[place->second].lost_cpu_time += row->lost_cpu_time;
    }
  }
  return merged;
}

bool Fold::is_crowded(std::size_t max_rows) const {
  const Sifted whole = sift(digests_, true, max_rows);
  return whole.is_crowded || sift(merge_by_waiter(whole.others), false, max_rows).is_crowded;
}

void Fold::for_each_row(std::size_t max_rows, const RowNumbered& row_numbered,
                        const std::function<void(event::Row&&)>& take) const {
  const Sifted whole = sift(digests_, true, max_rows);
  const std::vector<Digest> merged = merge_by_waiter(whole.others);
  const Sifted by_waiter = sift(merged, false, max_rows);

  for (const Digest* digest : whole.kept) take(row_numbered(digest->number));
  for (const Digest* digest : by_waiter.kept) {
    const event::Row first = row_numbered(digest->number);
    event::Row folded = without_detail(first, digest->wait);
    folded.relation = digest->relation;
    folded.waiter = event::Party{.workload = first.waiter->workload};
    // Merged rows normally lose their cause, but waits for a CPU keep it, and lose only details
    // such as the holder. Without the cause they would look like time spent blocked in the kernel.
    if (first.cpu) {
      folded.folded = false;
      folded.awaited = event::Cause{.kind = first.cause()->kind, .is_estimated = true};
      folded.cpu = {.lost = digest->lost_cpu_time};
    }
    take(std::move(folded));
  }
  if (by_waiter.others.empty()) return;
  event::Wait rest;
  for (const Digest* digest : by_waiter.others) rest += digest->wait;
  take(without_detail(row_numbered(by_waiter.others.front()->number), rest));
}

}  // namespace lockblame::agent
