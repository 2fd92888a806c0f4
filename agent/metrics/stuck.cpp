#include "agent/metrics/stuck.h"

#include <fmt/format.h>

#include "output/analysis/advice/choice.h"

namespace lockblame::agent {

bool Stuck::note(const event::LongWait& wait) {
  if (!wait.ongoing) return open_.erase(wait.id) == 0;
  const analysis::Blame blame = analysis::blame_of(wait);
  StuckLabels open{wait.waiter->workload.name, what_of(awaited_in(blame)),
                   blame.culprit != nullptr ? blame.culprit->workload.name : ""};
  return open_.insert_or_assign(wait.id, std::move(open)).second;
}

void Stuck::render(std::string& page, const Ages& ages) const {
  // There is a limit on the number of series. Rank every waiter's oldest stall ahead of any
  // waiter's second oldest, so that one waiter with many stalls cannot use them all up.
  std::vector<std::tuple<std::size_t, event::Nanos, const StuckLabels*>> ranked;
  for (const auto& [id, age] : ages) {
    if (const auto open = open_.find(id); open != open_.end())
      ranked.emplace_back(0, -age, &open->second);
  }
  std::ranges::sort(ranked);
  std::map<std::string_view, std::size_t> of_waiter;
  for (auto& [rank, minus_age, open] : ranked) rank = of_waiter[open->waiter]++;
  std::ranges::sort(ranked);

  std::map<std::string, event::Nanos> oldest;
  for (const auto& [rank, minus_age, open] : ranked) {
    std::string labels =
        metric_labels({{"waiter", open->waiter}, {"what", open->what}, {"culprit", open->culprit}});
    if (oldest.size() >= max_series_ && !oldest.contains(labels))
      labels = metric_labels({{"waiter", "(other)"}, {"what", open->what}, {"culprit", "(other)"}});
    oldest[labels] = std::max(oldest[labels], -minus_age);
  }
  page += metric_header(metric::kStuckSeconds);
  for (const auto& [labels, age] : oldest) {
    page += fmt::format("{}{} {:.3f}\n", metric::kStuckSeconds.name, labels,
                        std::chrono::duration<double>(age).count());
  }
}

}  // namespace lockblame::agent
