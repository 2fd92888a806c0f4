#include "agent/pipeline/window.h"

namespace lockblame::agent {
namespace {

// A row sums many waits, but shows only one waiter, holder or suspect as an example. Returns
// whether `offered` is a better example than `kept`. A party with a known cause, such as a holder
// that was seen stuck, is best. Next comes one with a stack, and then the one whose wait or hold
// was longer.
bool is_better(const std::optional<bpf::SampledParty>& offered,
               const std::optional<bpf::SampledParty>& kept) {
  const auto merit = [](const bpf::SampledParty& party) {
    return std::tuple(party.cause.has_value(), !party.stack.frames.empty(), party.weight);
  };
  return offered && (!kept || merit(*offered) > merit(*kept));
}

// The waits of several threads or cgroups can be summed in one row. Their lost CPU time is added
// up. The other figures, such as the weights, are taken from the first sample, since they are much
// the same for all.
void add_cpu_facts(std::optional<event::CpuFacts>& sum,
                   const std::optional<event::CpuFacts>& more) {
  if (sum && more) sum->lost += more->lost;
  if (!sum) sum = more;
}

}  // namespace

Window::RowKey Window::key_of(const bpf::Sample& sample) const {
  if (!sample.waiter) return {.is_for_a_lock = sample.is_for_a_lock()};
  RowKey key{.waiter = sample.waiter->cgroup,
             .kernel_waiter = sample.waiter->kernel,
             .context = sample.context,
             .is_for_a_lock = sample.is_for_a_lock()};
  if (sample.lock) {
    key.kind = sample.lock->kind;
    key.mode = sample.lock->mode;
    key.lock = sample.lock->naming.name;
    key.slab = sample.lock->naming.slab;
    if (split_.instance) key.address = sample.lock->address;
  } else if (sample.cause) {
    key.cause = *sample.cause;
    if (key.cause.kind != event::CauseKind::kOther) key.cause.function.clear();
  } else {
    return key;
  }
  key.reason = sample.reason;
  if (const auto& other = sample.holder ? sample.holder : sample.suspect) {
    key.holder = other->cgroup;
    key.kernel_holder = other->kernel;
  }
  if (split_.thread && sample.waiter->task) key.thread = sample.waiter->task->thread_id;
  if (split_.caller) key.caller = sample.waiter->stack.caller;
  return key;
}

void Window::add(bpf::Sample sample) {
  if (rows_.size() >= kMostRows && (sample.lock || sample.cause) &&
      !rows_.contains(key_of(sample))) {
    overflowed_ += std::max<std::uint64_t>(sample.totals.count, 1);
    sample.lock.reset();
    sample.cause.reset();
    sample.holder.reset();
    sample.suspect.reset();
    sample.cpu.reset();
  }
  if (rows_.size() >= 2 * kMostRows && !rows_.contains(key_of(sample))) sample.waiter.reset();

  WindowRow& row = rows_[key_of(sample)];
  const bpf::Totals& totals = sample.totals;
  row.wait += {totals.count, totals.total, totals.min, totals.max, totals.over};
  if (sample.holder) row.hold += sample.holds;
  row.example.context = sample.context;
  row.example.source = sample.source;
  row.example.reason = sample.lock || sample.cause ? sample.reason : event::Reason::kNone;
  add_cpu_facts(row.example.cpu, sample.cpu);
  if (is_better(sample.suspect, row.example.suspect))
    row.example.suspect = std::move(sample.suspect);
  if (is_better(sample.holder, row.example.holder)) row.example.holder = std::move(sample.holder);
  if (is_better(sample.waiter, row.example.waiter)) {
    row.example.waiter = std::move(sample.waiter);
    row.example.lock = std::move(sample.lock);
    row.example.cause = std::move(sample.cause);
  }
}

// Each row is removed from the map as it is moved, so that the window is never in memory twice.
std::deque<WindowRow> Window::take() {
  std::deque<WindowRow> rows;
  while (!rows_.empty()) rows.push_back(std::move(rows_.extract(rows_.begin()).mapped()));
  return rows;
}

}  // namespace lockblame::agent
