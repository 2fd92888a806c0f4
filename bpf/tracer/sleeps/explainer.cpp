#include "bpf/tracer/sleeps/explainer.h"

#include <algorithm>
#include <utility>

#include "bpf/symbols/awaited.h"
#include "bpf/symbols/paths.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

// A task counts as stuck once it has slept for this long. A holder in a shorter sleep is just
// getting on with its work.
constexpr Nanos kStuck = std::chrono::milliseconds(50);
constexpr Nanos kHabitLife = std::chrono::seconds(30);

Explanation explanation_of(const Diagnosis& diagnosis, Stack stack, const Place& place) {
  Explanation explanation{{diagnosis.kind, diagnosis.function}, std::move(stack)};
  const bool is_on_a_disk = has_trait(diagnosis.kind, event::kOnADisk);
  if (is_on_a_disk || has_trait(diagnosis.kind, event::kOnAFileServer)) {
    explanation.cause.device = place.device;
    explanation.cause.filesystem = place.filesystem;
  }
  explanation.busy_disk = is_on_a_disk ? place.disk : 0;
  explanation.may_hang = !diagnosis.is_timed;
  explanation.own_state = diagnosis.state;
  if (diagnosis.is_kept_by_a_server) explanation.reason = Reason::kRemote;
  return explanation;
}

}  // namespace

Explainer::Explainer(const Probes& probes, const Names& names, LimitFinder& limits,
                     const CpuLedger& cpus, WorkloadOf workload_of)
    : probes_(probes),
      names_(names),
      limits_(limits),
      cpus_(cpus),
      holders_(probes,
               [this](SampledParty& holder, unsigned state) { return state_of(holder, state); }),
      task_waits_(probes, names, std::move(workload_of),
                  [this](SampledParty& holder, unsigned state) {
                    return holders_.examine(holder, state);
                  }) {}

void Explainer::add_mount(Explanation& explanation, const SavedTask& task, Instant now) {
  const auto mount = mounts_.awaited_by(names_.places(), task, explanation.cause.kind, now);
  Address& connection = explanation.fuse_connection;
  // One FUSE file system can pass a request on to a second. The task then waits on the second one's
  // connection, while `mount` is the first one's. Do not report that mount.
  if (!mount || (connection != 0 && connection != mount->fuse_connection)) return;
  connection = mount->fuse_connection;
  Cause& cause = explanation.cause;
  if (cause.filesystem.empty()) cause.filesystem = mount->filesystem;
  cause.path = mount->path;
  cause.server = mount->server;
}

// If a memory or I/O limit is behind the sleep, makes that limit the cause. The wait is then the
// limit's fault, so other users of the same disk are not suspected.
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
  Symptoms symptoms{sleep.sleep_flags, sleep.kernel != 0};
  auto diagnosis = diagnose(stack, symptoms);
  if (!diagnosis) return std::nullopt;
  const Places places = names_.places();
  AwaitedObject awaited = find_awaited(places, task.stack_words(), diagnosis->kind);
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
            {sleep.cgroup, sleep.tid, sleep.task, sleep.sleep_flags, task.limiting_cgroup,
             awaited.place.disk});
  explanation.request_start = awaited.request_start;
  explanation.may_loop = sleep.kernel == 0 && (diagnosis->is_a_pause || awaited.request_start != 0);
  explanation.fuse_connection = awaited.fuse_connection;
  const Instant now = std::chrono::steady_clock::now();
  const Instant start =
      awaited.request_start != 0 ? Instant(Nanos(awaited.request_start)) : task.asleep_since();
  const bool is_on_a_server = has_trait(explanation.cause.kind, event::kOnAFileServer);
  explanation.is_provisional = is_on_a_server && now - start < kStuck && !diagnosis->is_a_pause;
  if (is_on_a_server && !explanation.is_provisional) {
    // A task that is still mounting the file system has no mount to be found. So first take the
    // server's address from its NFS request. add_mount() replaces it if there is a mount.
    explanation.cause.server = awaited.server;
    add_mount(explanation, task, now);
  }
  if (diagnosis->is_kept_by_a_server) {
    explanation.cause.path =
        path_of_file(places, task.call_objects.files[0], root_of(places, sleep.task));
    return explanation;
  }
  holders_.enter({sleep.tid, explanation.cause, start});
  const bool is_blocked = task_waits_.add_blocker(explanation, task, now);
  holders_.leave();
  if (!is_blocked) return std::nullopt;
  if (diagnosis->kind == CauseKind::kFileLock) lock_holders_.note(sleep.cgroup, explanation, now);
  return explanation;
}

Explanation Explainer::explain(const FileLock& request, const lb_actor& waiter, Instant start) {
  Explanation explanation{{CauseKind::kFileLock, request.function()},
                          {.caller = request.function()}};
  holders_.enter({waiter.tid, explanation.cause, start});
  task_waits_.add_blocker(explanation, request, waiter, start, std::chrono::steady_clock::now());
  holders_.leave();
  return explanation;
}

std::optional<Explanation> Explainer::explain(const lb_row& row, Stack stack,
                                              std::optional<SampledParty> candidate) {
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
  const CauseKind kind = diagnosis->kind;
  if ((kind == CauseKind::kFuse || kind == CauseKind::kScanner) && !at_limit)
    explanation.holder = std::move(candidate);
  // Many waits for another task are intended, like that of `tar` for its own `gzip`. That can be
  // judged only while the wait lasts, so finished waits for another task are dropped. Two kinds of
  // wait for a file lock are kept: where a file server grants the lock, and where this cgroup was
  // recently seen in an unintended wait for a file lock (see sampled_holders.h).
  if (has_trait(kind, event::kBehindATask) && !diagnosis->is_kept_by_a_server &&
      (kind != CauseKind::kFileLock ||
       !lock_holders_.complete(key.waiter, explanation, std::chrono::steady_clock::now())))
    return std::nullopt;
  return explanation;
}

HolderState Explainer::state_of(SampledParty& holder, unsigned state) {
  HolderState seen{to_state(state)};
  if (!holder.task) return seen;
  SavedTask task = saved_task(probes_, names_, holder.task->thread_id);
  holder.stack = symbolise(names_.catalog(), task.frames, Doing::kAnything);
  if (state == LB_PREEMPTED || state == LB_THROTTLED) {
    if (const auto hold_up = cpus_.why_without_a_cpu(holder.task->thread_id))
      hold_up->give_to(holder);
  }
  if (state != LB_SLEEPING && state != LB_IO && state != LB_RECLAIM) return seen;
  // A kernel thread's sleep is often taken for idleness. This task is a holder and so cannot be
  // idle. Clear the flag, so that it is diagnosed like a user's task.
  task.sleeper.sleep.kernel = 0;
  const auto explanation = explain(task);
  // Give the holder a cause only if something else is holding it up. That is not so if its own wait
  // is intended (`is_meant`), or is abandoned, like a write to a pipe that only it could read.
  if (!explanation || explanation->is_meant || explanation->reason == Reason::kAbandoned)
    return seen;
  if (Nanos(task.sleeper.sleep.seen_at - task.sleeper.sleep.start) >= kStuck ||
      facts_of(explanation->cause.kind).nature == event::Nature::kLimit)
    holder.cause = explanation->cause;
  if (explanation->holder && explanation->holder->evidence == Evidence::kLimit)
    holder.limit_cgroup = explanation->holder->cgroup;
  if (explanation->own_state != State::kNone) seen.state = explanation->own_state;
  seen.stuck_since = explanation->request_start != 0
                         ? Instant(Nanos(explanation->request_start))
                         : std::max(task.asleep_since(), explanation->counts_from);
  return seen;
}

}  // namespace lockblame::bpf
