#include "bpf/tracer/sleeps/explainer.h"

#include <utility>

#include "bpf/symbols/awaited.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

// A holder that sleeps for less is getting on with its work.
constexpr Nanos kStuck = std::chrono::milliseconds(50);
constexpr Nanos kHabitLife = std::chrono::seconds(30);

Explanation explanation_of(const Diagnosis& diagnosis, Stack stack, const Place& place) {
  Explanation explanation{{diagnosis.kind, diagnosis.function}, std::move(stack)};
  const bool is_on_a_disk = has_trait(diagnosis.kind, event::kOnADisk);
  if (is_on_a_disk || diagnosis.kind == CauseKind::kFuse || diagnosis.kind == CauseKind::kNfs) {
    explanation.cause.device = place.device;
    explanation.cause.filesystem = place.filesystem;
  }
  explanation.busy_disk = is_on_a_disk ? place.disk : 0;
  explanation.may_hang = !diagnosis.is_timed;
  explanation.own_state = diagnosis.state;
  return explanation;
}

}  // namespace

std::uint64_t Explanation::what() const {
  const std::string& detail = cause.kind == CauseKind::kOther ? cause.function : cause.device;
  return std::hash<std::string>()(std::string(word(cause.kind)) + ' ' + detail) + fuse_connection;
}

Sample Explanation::sample(Party waiter, const Totals& totals) const {
  waiter.stack = stack;
  return {.waiter = std::move(waiter),
          .context = Context::kTask,
          .holder = holder,
          .totals = totals,
          .source = Source::kSleep,
          .cause = cause};
}

// Of a server with several threads, nothing says which one has the request.
void Explainer::add_server(Explanation& explanation, Address connection) {
  explanation.fuse_connection = connection;
  const auto server = servers_.server_of(connection);
  if (!server) return;
  explanation.holder = to_party(*server);
  explanation.holder->evidence = Evidence::kServer;
  if (server->state == LB_STOPPED || server->state == LB_FROZEN) {
    explanation.holder_state = to_state(server->state);
  } else if (server->threads == 1 && !std::exchange(examining_server_, true)) {
    // A server can be stuck on its own mount, so this goes one step at a time.
    explanation.holder_state = examine(*explanation.holder, server->state);
    examining_server_ = false;
  }
}

// Time under a limit is that limit's, so no neighbour on the same disk is suspected of it.
void Explainer::add_limit(Explanation& explanation, const Diagnosis& diagnosis,
                          const LimitFinder::Sleep& sleep) {
  auto found = limits_.find(sleep, diagnosis, std::chrono::steady_clock::now());
  if (!found) return;
  Cause& cause = explanation.cause;
  if (found->kind == CauseKind::kMemoryLimit) cause = {.function = cause.function};
  cause.kind = found->kind;
  cause.limit = std::move(found->limit.setting);
  explanation.holder = {.cgroup = found->limit.cgroup, .evidence = Evidence::kLimit};
  explanation.busy_disk = 0;
  explanation.own_state = found->kind == CauseKind::kMemoryLimit ? State::kReclaim : State::kIo;
}

void Explainer::remember(Habits::key_type key, const Place& place) {
  if (const Instant now = std::chrono::steady_clock::now(); now - habits_since_ > kHabitLife) {
    habits_.clear();
    habits_since_ = now;
  }
  Habit& habit = habits_.try_emplace(std::move(key), Habit{place}).first->second;
  habit.varies |= habit.place.disk != place.disk;
}

std::optional<Explanation> Explainer::explain(const SavedTask& task) {
  const lb_sleep& sleep = task.sleeper.sleep;
  Stack stack = symbolise(names_.catalog(), task.frames, Doing::kSleeping);
  Symptoms symptoms{sleep.manner, sleep.kernel != 0};
  auto diagnosis = diagnose(stack, symptoms);
  if (!diagnosis) return std::nullopt;
  const Places places = names_.places();
  Awaited awaited =
      find_awaited(places, {sleep.task, task.sleeper.stack_from, task.words}, diagnosis->kind);
  const Place of_descriptor = places.of_storage(sleep.storage);
  if (awaited.place == Place{} ||
      (of_descriptor.disk != 0 && of_descriptor.disk == awaited.place.disk))
    awaited.place = of_descriptor;
  if (awaited.place != of_descriptor)
    remember({sleep.cgroup, sleep.storage, diagnosis->function}, awaited.place);
  symptoms.filesystem = awaited.place.filesystem;
  diagnosis = diagnose(stack, symptoms);

  Explanation explanation = explanation_of(*diagnosis, std::move(stack), awaited.place);
  add_limit(explanation, *diagnosis,
            {sleep.cgroup, sleep.tid, sleep.task, sleep.manner, task.limiting_cgroup,
             awaited.place.disk});
  explanation.request_start = awaited.request_start;
  explanation.may_loop = sleep.kernel == 0 && (diagnosis->is_a_pause || awaited.request_start != 0);
  if (awaited.fuse_connection != 0) add_server(explanation, awaited.fuse_connection);
  return explanation;
}

std::optional<Explanation> Explainer::explain(const lb_row& row, Stack stack,
                                              std::optional<Party> candidate) {
  const lb_row_key& key = row.key;
  Place place = names_.places().of_storage(key.object);
  const auto habit = habits_.find({key.waiter, key.object, stack.caller});
  if (habit != habits_.end()) place = habit->second.varies ? Place{} : habit->second.place;
  const bool at_limit = candidate && candidate->evidence == Evidence::kLimit;
  const auto diagnosis = diagnose(stack, {key.kind, key.kernel_waiter != 0, place.filesystem});
  if (!diagnosis) return std::nullopt;
  Explanation explanation = explanation_of(*diagnosis, std::move(stack), place);
  add_limit(explanation, *diagnosis,
            {key.waiter, row.waiter.process.tid, 0, key.kind, at_limit ? candidate->cgroup : 0,
             place.disk});
  if (diagnosis->kind == CauseKind::kFuse && !at_limit) explanation.holder = std::move(candidate);
  return explanation;
}

State Explainer::examine(Party& holder, unsigned state) {
  if (!holder.task) return to_state(state);
  SavedTask task = saved_task(probes_, names_, holder.task->thread_id);
  holder.stack = symbolise(names_.catalog(), task.frames, Doing::kAnything);
  if (state == LB_PREEMPTED || state == LB_THROTTLED) {
    if (const auto hold_up = cpus_.why_without_a_cpu(holder.task->thread_id))
      hold_up->give_to(holder);
  }
  if (state != LB_SLEEPING && state != LB_IO && state != LB_RECLAIM) return to_state(state);
  task.sleeper.sleep.kernel = 0;  // a holder is not idle
  const auto explanation = explain(task);
  if (!explanation) return to_state(state);
  if (Nanos(task.sleeper.sleep.seen_at - task.sleeper.sleep.start) >= kStuck ||
      facts_of(explanation->cause.kind).nature == event::Nature::kLimit)
    holder.cause = explanation->cause;
  if (explanation->holder && explanation->holder->evidence == Evidence::kLimit)
    holder.limit_cgroup = explanation->holder->cgroup;
  return explanation->own_state == State::kNone ? to_state(state) : explanation->own_state;
}

}  // namespace lockblame::bpf
