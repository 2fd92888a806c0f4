#include "agent/pipeline/presenter.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "agent/pipeline/globs.h"
#include "agent/pipeline/workload.h"
#include "cgroup/relation.h"
#include "output/event/text.h"

namespace lockblame::agent {

Presenter::Presenter(TraceOptions options, Lookup lookup)
    : options_(std::move(options)),
      lookup_(std::move(lookup)),
      selector_(to_selector(options_.filters)) {}

bool Presenter::awaits_names(const bpf::Sample& sample) const {
  const auto pending = [&](const auto& party) { return party && lookup_(party->cgroup)->pending; };
  return pending(sample.waiter) || pending(sample.holder) || pending(sample.suspect);
}

bool Presenter::is_chosen(cgroup::Id waiter) const {
  return selector_.empty() || selector_.matches(*lookup_(waiter));
}

cgroup::Id Presenter::workload_of(cgroup::Id id) const {
  const auto [known, is_new] = workloads_.try_emplace(id, id);
  if (!is_new) return known->second;
  const auto identity = lookup_(id);
  for (const cgroup::Id above : std::views::reverse(identity->ancestors)) {
    if (identity->workload_key.empty() || lookup_(above)->workload_key != identity->workload_key)
      break;
    known->second = above;
  }
  return known->second;
}

// When the table in which waits are summed is full, a wait is recorded without its lock, or even
// without its waiter. A filter on the missing part then rejects the sample, since there is no way
// to tell whether it would match.
bool Presenter::is_chosen(const bpf::Sample& sample) const {
  if (sample.waiter ? !is_chosen(sample.waiter->cgroup) : !selector_.empty()) return false;
  if (!sample.is_for_a_lock()) return options_.filters.wants_other_waits();
  const auto& globs = options_.filters.locks;
  return globs.empty() ||
         (sample.lock && fits_lock(globs, sample.lock->naming.name, sample.lock->naming.slab));
}

std::optional<event::Cause> Presenter::cause(const std::optional<bpf::Cause>& cause) const {
  if (!cause) return std::nullopt;
  return event::Cause{cause->kind,
                      options_.hide.stack ? "" : cause->function,
                      event::as_text(cause->device),
                      event::as_text(cause->filesystem),
                      cause->limit,
                      "",
                      cause->is_estimated,
                      options_.hide.instance ? "" : event::as_text(cause->path),
                      event::as_text(cause->server)};
}

event::Party Presenter::party(const bpf::SampledParty& party) const {
  event::Party shown{.workload = to_workload(*lookup_(party.cgroup)),
                     .evidence = party.evidence,
                     .basis = party.basis,
                     .cause = cause(party.cause),
                     .share = party.share,
                     .delayed = party.delayed};
  if (shown.cause && party.limit_cgroup != 0 && party.limit_cgroup != party.cgroup)
    shown.cause->limit_cgroup = event::as_text(lookup_(party.limit_cgroup)->cgroup_path);
  if (party.kernel) {
    shown.workload.role = event::Role::kKernel;
    shown.workload.name = word(event::Role::kKernel);
  }
  if (party.task && !options_.hide.process) {
    shown.process = {party.task->pid, event::as_text(party.task->name), party.task->thread_id,
                     event::as_text(party.task->thread_name)};
  }
  if (!options_.hide.stack) {
    shown.syscall = party.stack.syscall;
    shown.caller = party.stack.caller;
    shown.stack = party.stack.frames;
    shown.stack.resize(std::min(shown.stack.size(), options_.max_stack));
  }
  return shown;
}

// A waiter's workload also lists its ancestor cgroups. With those, --cgroup-id can select a whole
// subtree from saved events, as it does in a live trace.
event::Workload Presenter::waiting_workload(cgroup::Id id) const {
  const auto identity = lookup_(id);
  event::Workload workload = to_workload(*identity);
  for (const cgroup::Id above : identity->ancestors)
    workload.cgroup_ancestors.push_back(std::to_string(above));
  return workload;
}

event::Party Presenter::waiter(const bpf::Sample& sample) const {
  event::Party shown = party(*sample.waiter);
  if (!sample.waiter->kernel) shown.workload = waiting_workload(sample.waiter->cgroup);
  shown.context = sample.context;
  // If an interrupt waited, the system call in the stack belongs to the interrupted task, which has
  // nothing to do with the wait.
  if (sample.context != event::Context::kTask) shown.syscall.clear();
  return shown;
}

std::optional<event::Party> Presenter::other(const std::optional<bpf::SampledParty>& other,
                                             event::State state) const {
  if (!other || options_.hide.holder) return std::nullopt;
  event::Party shown = party(*other);
  shown.state = state;
  if (other->kernel) shown.syscall.clear();
  return shown;
}

event::Lock Presenter::lock(const bpf::SampledLock& lock) const {
  event::Lock shown{lock.naming.name, lock.naming.source, std::string(lock.kind),
                    std::string(lock.mode), lock.naming.slab};
  if (!options_.hide.instance) {
    shown.instance = event::as_text(lock.naming.instance);
    shown.path = event::as_text(lock.path);
  }
  if (options_.hide.process && lock.is_instance_a_process) shown.instance.clear();
  if (options_.show_addresses) shown.address = fmt::format("{:#018x}", lock.address);
  return shown;
}

event::Relation Presenter::relation(const bpf::Sample& sample) const {
  if (!sample.holder) return event::Relation::kUnknown;
  if (sample.holder->kernel || sample.waiter->kernel) return event::Relation::kKernel;
  return cgroup::relation(*lookup_(sample.waiter->cgroup), *lookup_(sample.holder->cgroup));
}

void Presenter::fill(event::Waiting& waiting, const bpf::Sample& sample) const {
  if (!sample.is_for_a_lock()) waiting.awaited = cause(sample.cause).value_or(event::Cause{});
  if (sample.lock) waiting.awaited = lock(*sample.lock);
  waiting.relation = relation(sample);
  waiting.unknown_reason = sample.reason;
  if (sample.waiter) waiting.waiter = waiter(sample);
  waiting.holder = other(sample.holder);
  waiting.suspect = other(sample.suspect);
  waiting.cpu = sample.cpu;
}

event::Row Presenter::row(const WindowRow& row, event::Nanos interval) const {
  event::Row shown;
  fill(shown, row.example);
  shown.interval = interval;
  shown.folded = !row.example.lock && !row.example.cause;
  shown.wait = row.wait;
  if (shown.holder) shown.hold = row.hold;
  // A row sums many waits, and shows one example of a waiter and one of a holder. These can come
  // from different waits, and so can be the same task. That would look as if the task waited for
  // itself, so the holder's process is then left out.
  if (shown.holder && shown.holder->process == shown.waiter->process) shown.holder->process.reset();
  return shown;
}

event::LongWait Presenter::stall(const bpf::Sample& sample) const {
  event::LongWait shown;
  fill(shown, sample);
  if (sample.lock) shown.lock_cause = cause(sample.cause);
  return shown;
}

}  // namespace lockblame::agent
