#include "bpf/tracer/sleeps/finished_sleeps.h"

#include <algorithm>
#include <utility>

#include "bpf/tracer/ring.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

constexpr std::size_t kMostStacksKept = 4096;
constexpr std::size_t kMostAwaitingSymbols = 1024;

SampledParty sleeper_of(const lb_row& row) {
  return {row.key.waiter, row.key.kernel_waiter != 0, Nanos(row.waiter.weight),
          to_task(row.waiter.process)};
}

}  // namespace

FinishedSleeps::FinishedSleeps(const Probes& probes, const Names& names, Explainer& explainer,
                               Explanations& explanations, const DiskUsers& disk_users)
    : probes_(probes),
      names_(names),
      explainer_(explainer),
      explanations_(explanations),
      disk_users_(disk_users) {}

void FinishedSleeps::keep_stack(const lb_row& row) {
  if (row.waiter.ticket == 0 || row.key.family == 0 || frames_.contains(row.key.family)) return;
  const auto stack = read_entry(probes_.stacks, row.waiter.ticket);
  if (stack) frames_[row.key.family].assign(stack->frames, stack->frames + stack->depth);
  lost_stacks_ += stack ? 0 : 1;
}

Stack FinishedSleeps::stack_of(const lb_row& row) {
  const auto found = frames_.find(row.key.family);
  if (found == frames_.end()) return {};
  return symbolise(names_.catalog(), found->second, Doing::kSleeping);
}

std::optional<Explanation> FinishedSleeps::explain(const lb_row& row, Stack stack, Instant now) {
  if (const Explanation* given = explanations_.find(row.key.part, now)) return *given;
  std::optional<SampledParty> candidate;
  if (row.key.holder != 0) {
    candidate = {.cgroup = row.key.holder,
                 .weight = Nanos(row.holder.weight),
                 .task = to_task(row.holder.process),
                 .evidence = to_evidence(row.holder.evidence)};
  }
  return explainer_.explain(row, std::move(stack), std::move(candidate));
}

void FinishedSleeps::decode(std::span<const lb_row> rows, Instant now,
                            const SampleReceiver& receiver) {
  if (frames_.size() > kMostStacksKept) frames_.clear();
  for (const lb_row& row : rows) keep_stack(row);
  std::vector<lb_row> due;
  if (names_.is_current()) due = std::exchange(awaiting_symbols_, {});
  due.insert(due.end(), rows.begin(), rows.end());
  for (const lb_row& row : due) {
    if (row.key.detail >= LB_WAITER_ONLY) {
      Sample sample{
          .context = Context::kTask, .totals = totals_of(row), .source = WaitSource::kSleep};
      if (row.key.detail == LB_WAITER_ONLY) sample.waiter = sleeper_of(row);
      receiver(std::move(sample));
      continue;
    }
    Stack stack = stack_of(row);
    // `family` is the hash of the sleep's stack, and `part` is the number of a cause that the agent
    // found while the sleep lasted. If both are 0, the probes had reached their rate limit on
    // stacks and took none. The cause is then unknown, so count a lost stack.
    lost_stacks_ += row.key.family == 0 && row.key.part == 0 ? 1 : 0;
    if (!names_.is_current() && !stack.is_whole &&
        awaiting_symbols_.size() < kMostAwaitingSymbols) {
      awaiting_symbols_.push_back(row);
    } else if (const auto explanation = explain(row, std::move(stack), now)) {
      Sample sample = explanation->sample(sleeper_of(row), totals_of(row));
      disk_users_.add_suspect(sample, explanation->busy_disk);
      receiver(std::move(sample));
    }
  }
}

std::optional<FinishedWait> FinishedSleeps::decode(const lb_long_wait& wait, Instant now) {
  keep_stack(wait.row);
  const auto explanation = explain(wait.row, stack_of(wait.row), now);
  if (!explanation || !explanation->may_hang) return std::nullopt;
  return FinishedWait{explanation->sample(sleeper_of(wait.row), {.total = Nanos(wait.row.total)}),
                      Instant(Nanos(wait.start)), explanation->what()};
}

}  // namespace lockblame::bpf
