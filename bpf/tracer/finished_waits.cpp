#include "bpf/tracer/finished_waits.h"

#include <utility>

namespace lockblame::bpf {

void FinishedWaits::add(FinishedWait wait) {
  const std::uint64_t cgroup = wait.sample.waiter->cgroup;
  const Nanos length = wait.sample.totals.total;
  if (wait.sample.context == Context::kTask)
    periods_.push_back({cgroup, wait.sample.source, wait.start, length});
  const auto [entry, is_new] = index_in_longest_.try_emplace(
      {cgroup, wait.what, wait.inherited, wait.is_hang()}, longest_.size());
  if (is_new) {
    longest_.push_back(std::move(wait));
  } else if (FinishedWait& kept = longest_[entry->second]; length > kept.sample.totals.total) {
    kept = std::move(wait);
  }
}

}  // namespace lockblame::bpf
