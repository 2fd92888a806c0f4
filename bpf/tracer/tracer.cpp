#include "bpf/tracer/tracer.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "bpf/symbols/paths.h"
#include "bpf/tracer/abilities.h"
#include "bpf/tracer/blockers/lock_tries.h"
#include "bpf/tracer/cpu/cpu_sampler.h"
#include "bpf/tracer/cpu/throttled_holders.h"
#include "bpf/tracer/decoder.h"
#include "bpf/tracer/host_check.h"
#include "bpf/tracer/readers.h"
#include "bpf/tracer/ring.h"
#include "bpf/tracer/row_drain.h"
#include "bpf/tracer/sleeps/finished_sleeps.h"
#include "bpf/tracer/sleeps/inherited.h"
#include "bpf/tracer/sleeps/open_sleeps.h"
#include "bpf/tracer/sleeps/retries.h"
#include "bpf/tracer/slots.h"

namespace lockblame::bpf {
namespace {

// These two limit the work of one call of pending() or settle() when thousands of tasks are stuck.
constexpr std::size_t kMostLocksObserved = 256;
constexpr std::size_t kMostStacksAtWindowEnd = 256;
constexpr auto kWorthObserving = std::chrono::milliseconds(20);

void add_if_open(lb_wait& wait, int cpu, std::uint32_t slot, std::vector<Pending>& found) {
  if (shared(wait.charged).load() == 0) return;
  found.push_back({wait.lock, wait.self.cgroup, wait.self.tid, Instant(Nanos(wait.start)),
                   wait.watched != 0, cpu, slot});
}

// A thread that waits very often keeps its entry (slot) in the table of waits reserved for its next
// wait: see leave_slot() in the probes. This frees the slot if it is reserved like that. The thread
// may start its next wait at any moment, so a compare-and-swap on `kept_for` decides whether the
// thread reuses the slot or the agent frees it.
void free_if_kept(Probes& probes, std::uint32_t slot) {
  constexpr __u32 kNobody = ~0U;
  const auto kept_for = shared(probes.waits[slot].kept_for);
  __u32 tid = kept_for;
  if (tid != 0 && tid != kNobody && kept_for.compare_exchange_strong(tid, kNobody))
    shared(probes.buckets[slot / LB_BUCKET_SLOTS].tids[slot % LB_BUCKET_SLOTS]) = 0;
}

std::vector<Pending> scan_waits(Probes& probes) {
  std::vector<Pending> found;
  for_each_taken_slot(probes.buckets, [&](std::uint32_t slot) {
    free_if_kept(probes, slot);
    add_if_open(probes.waits[slot], -1, slot, found);
  });
  for (int number = 0; lb_cpu & cpu : probes.cpus) {
    for (std::uint32_t context = 0; context < LB_CONTEXTS; ++context) {
      if (cpu.spinning[context] != 0) add_if_open(cpu.spins[context], number, context, found);
    }
    ++number;
  }
  std::ranges::sort(found, {}, &Pending::start);
  return found;
}

// Reading the symbols takes as long as loading the probes, so both happen at once.
std::pair<std::shared_ptr<Probes>, Catalog> load(const TracerSettings& settings) {
  Catalog catalog{.types = require_traceable_host()};
  auto symbols = std::async(std::launch::async, read_symbols);
  auto probes = std::make_shared<Probes>(settings, *catalog.types);
  std::tie(catalog.symbols, catalog.module_symbols) = symbols.get();
  return {std::move(probes), std::move(catalog)};
}

}  // namespace

struct Tracer::Parts {
  Parts(std::pair<std::shared_ptr<Probes>, Catalog> loaded, RunElsewhere run_elsewhere,
        WorkloadOf workloads)
      : workload_of(std::move(workloads)),
        probes(std::move(loaded.first)),
        names(probes, std::move(loaded.second), std::move(run_elsewhere)) {}

  [[nodiscard]] const lb_inspection& inspect(const Pending& wait, bool settle) const {
    return probes->inspect(wait.cpu, wait.slot, settle, readers.of(wait.what));
  }

  // Finds out who holds the lock that `wait` is for, and records that so that the wait's time can
  // be blamed on them later. Returns false if the wait is over.
  bool look_at(const Pending& wait) {
    readers.recheck(wait.what);
    const lb_inspection& answer = inspect(wait, false);
    if (answer.start == 0) return false;
    if (answer.holder_state == LB_THROTTLED) {
      if (auto limit = cpus.ledger().why_without_a_cpu(answer.row.holder.process.tid))
        throttled_holders.note(answer.row.key.holder, std::move(*limit),
                               std::chrono::steady_clock::now());
    }
    const bool unproved = answer.proved_readers < std::min<__u32>(answer.readers, LB_MOST_READERS);
    const std::uint32_t last =
        answer.row.key.reason == LB_READERS ? answer.row.holder.process.tid : 0;
    return !unproved || !readers.search(wait.what, last) || inspect(wait, false).start != 0;
  }

  std::vector<Pending> waits_for_locks(Instant now);
  void settle_crowd(const std::vector<Pending>& waits, Instant now);

  void settle(const Pending& wait, bool with_stacks) {
    std::ranges::move(decoder.settled(inspect(wait, true), with_stacks),
                      std::back_inserter(charged));
  }

  // A lock wait normally has a lock and no `cause`. This adds a cause in two cases. One is that the
  // lock belongs to a frozen file system. The other is `is_inherited`: the wait began before the
  // probes were attached, and such a wait is reported as a hang, which needs a cause.
  void add_cause(Sample& sample, bool is_inherited) const {
    if (!sample.lock) return;
    const bool may_be_frozen = sample.lock->kind == "percpu-rwsem" && sample.lock->mode == "read";
    const std::string& function = sample.waiter->stack.caller;
    if (const auto place =
            may_be_frozen ? names.places().frozen_by(sample.lock->address) : std::nullopt) {
      sample.cause = {CauseKind::kFrozenFs, function, place->device, place->filesystem};
    } else if (is_inherited) {
      sample.cause = {CauseKind::kOther, function};
    }
  }

  [[nodiscard]] event::Delayed delayed_for(std::uint32_t tid) const {
    const lb_task_facts facts = probes->describe_thread(tid);
    if (facts.is_ending != 0) return event::Delayed::kExit;
    return facts.is_told_to_pause != 0 ? event::Delayed::kPause : event::Delayed::kNone;
  }

  WorkloadOf workload_of;
  std::shared_ptr<Probes> probes;
  Names names;
  CpuSampler cpus{*probes, workload_of};
  ThrottledHolders throttled_holders;
  LimitFinder limits{*probes, names, workload_of};
  Explainer explainer{*probes, names, limits, cpus.ledger(), workload_of};
  Decoder decoder{*probes, names, explainer};
  Explanations explanations;
  DiskUsers disk_users{*probes, names, limits.memory(), workload_of};
  OpenSleeps open_sleeps{*probes, names, explainer, explanations, disk_users};
  FinishedSleeps finished_sleeps{*probes, names, explainer, explanations, disk_users};
  Retries retries{*probes, names, explainer};
  LockTries lock_tries{*probes, explainer};
  Inherited inherited;
  // Time of waits in progress that pending() and settle() have counted. drain_waits() empties this.
  Samples charged;
  Readers readers{*probes, names};
  Address last_observed = 0;
  RowDrain rows{probes->cpus, probes->row_tables, probes->row_pool};
  RingReader<lb_long_wait> long_waits;
  RingReader<lb_cgroup_change> cgroup_changes;
  Abilities abilities = list_abilities(*probes, names);
};

Tracer::Tracer(const TracerSettings& settings, RunElsewhere run_elsewhere, WorkloadOf workload_of)
    : parts_(std::make_unique<Parts>(load(settings), std::move(run_elsewhere),
                                     std::move(workload_of))) {
  parts_->probes->attach();
  parts_->open_sleeps.start();
  parts_->inherited.adopt_all(*parts_->probes, parts_->names);
}

Tracer::~Tracer() {
  parts_->probes->detach();
}

void Tracer::drain_waits(const SampleReceiver& receiver) {
  const Instant now = std::chrono::steady_clock::now();
  parts_->throttled_holders.forget_old(now);
  const auto hand_over = [&](Sample&& sample) {
    parts_->throttled_holders.add_limit(sample);
    receiver(std::move(sample));
  };
  for (Samples& charged = parts_->charged; !charged.empty(); charged.pop_front())
    hand_over(std::move(charged.front()));
  std::vector<lb_row> sleeps;
  for (const lb_row& row : parts_->rows.drain()) {
    row.key.lane == LB_LANE_OF_SLEEPS ? sleeps.push_back(row)
                                      : hand_over(parts_->decoder.finished(row));
  }
  parts_->finished_sleeps.decode(sleeps, now, receiver);
  parts_->explanations.forget_unused(now);
  parts_->limits.forget_unused(now);
}

Instant Tracer::sample_cpus() {
  return parts_->cpus.sample(std::chrono::steady_clock::now());
}

Samples Tracer::drain_cpu_waits() {
  return parts_->cpus.take(std::chrono::steady_clock::now());
}

FinishedWaits Tracer::drain_long_waits() {
  Probes& probes = *parts_->probes;
  FinishedWaits waits;
  for (FinishedWait& wait : parts_->open_sleeps.take_finished()) waits.add(std::move(wait));
  for (FinishedWait& wait : parts_->lock_tries.take_finished()) waits.add(std::move(wait));
  const auto add = [&](const lb_long_wait& entry) {
    auto wait = entry.row.key.lane == LB_LANE_OF_SLEEPS
                    ? parts_->finished_sleeps.decode(entry, std::chrono::steady_clock::now())
                    : FinishedWait{parts_->decoder.finished(entry.row), Instant(Nanos(entry.start)),
                                   entry.row.address};
    if (!wait) return;
    const auto earlier = parts_->inherited.earlier_part(wait->start, entry.row.waiter.process.tid);
    wait->inherited = earlier.has_value();
    wait->sample.totals.total += earlier.value_or(Nanos{});
    parts_->add_cause(wait->sample, wait->inherited);
    waits.add(std::move(*wait));
  };
  parts_->long_waits.read(probes.long_waits, shared(probes.tickets().long_waits), add);
  return waits;
}

CgroupChanges Tracer::drain_cgroup_changes() {
  Probes& probes = *parts_->probes;
  auto& reader = parts_->cgroup_changes;
  const std::uint64_t lost_before = reader.lost();
  CgroupChanges found;
  const auto add = [&found](const lb_cgroup_change& entry) {
    const std::string_view path = entry.path;
    // The tracepoint truncates a path that is too long, and a truncated path could be mistaken for
    // another cgroup's. So report the list as incomplete instead.
    if (entry.created != 0 && path.size() + 1 == sizeof entry.path) {
      found.incomplete = true;
    } else {
      found.changes.push_back({entry.id, entry.created != 0, std::string(path)});
    }
  };
  reader.read(probes.cgroup_changes, shared(probes.tickets().cgroup_changes), add);
  found.incomplete = found.incomplete || reader.lost() != lost_before;
  return found;
}

std::vector<Pending> Tracer::Parts::waits_for_locks(Instant now) {
  std::vector<Pending> waits = scan_waits(*probes);
  const Instant old_enough = now - kWorthObserving;
  // One call looks at only a limited number of locks. So that every lock gets a turn, they are
  // ordered by address, starting after the last lock of the previous call and wrapping round.
  std::map<Address, std::vector<Pending*>> in_turn;
  const Address first = last_observed + 1;
  for (Pending& wait : waits) {
    if (wait.start <= old_enough) in_turn[wait.what - first].push_back(&wait);
  }
  readers.start_round();
  for (const auto& [distance, queue] : in_turn | std::views::take(kMostLocksObserved)) {
    last_observed = first + distance;
    for (Pending* wait : queue) {
      if (look_at(*wait)) break;
      wait->what = 0;
    }
  }
  std::erase_if(waits, [](const Pending& wait) { return wait.what == 0; });
  return waits;
}

// The probes add a finished wait to a table of totals that has limited room. If many long waits
// ended at once, they could overflow that table and be recorded without their holders. So when
// there are many, the agent counts their time while they are still waiting, which leaves little for
// the probes to record at the end. The older a wait is, the less often this is done.
void Tracer::Parts::settle_crowd(const std::vector<Pending>& waits, Instant now) {
  constexpr std::size_t kManyRows = LB_EXACT_ROWS / 2;
  constexpr std::size_t kMostSettled = 2048;
  constexpr Nanos kLeastSettled = std::chrono::milliseconds(500);
  constexpr int kSettledPartOfAge = 20;
  std::set<std::pair<Address, std::uint64_t>> rows_needed;
  // Keyed by the moment up to which each wait's time has been counted already.
  std::multimap<Instant, const Pending*> due;
  for (const Pending& wait : waits) {
    if (!wait.watched || wait.cpu >= 0 || wait.age(now) < kLeastSettled) continue;
    if (rows_needed.size() < kManyRows) rows_needed.emplace(wait.what, wait.cgroup);
    const Instant until(Nanos(shared(probes->waits[wait.slot].charged).load()));
    if (now - until >= std::max(kLeastSettled, (now - wait.start) / kSettledPartOfAge))
      due.emplace(until, &wait);
  }
  if (rows_needed.size() < kManyRows) return;
  for (const auto& [until, wait] : due | std::views::take(kMostSettled)) settle(*wait, false);
}

std::vector<Pending> Tracer::pending(bool window_over) {
  Parts& parts = *parts_;
  const Instant now = std::chrono::steady_clock::now();
  parts.names.refresh();
  parts.probes->forget_thawed_file_systems();
  parts.disk_users.update(now);
  std::vector<Pending> waits = parts.waits_for_locks(now);
  if (!window_over) parts.settle_crowd(waits, now);
  for (Pending& wait : waits) wait.inherited = parts.inherited.earlier_part(wait.start, wait.tid);
  parts.open_sleeps.look(now, window_over, waits, parts.charged);
  parts.retries.look(now, waits, parts.charged);
  if (parts.probes->config().count_sleeps != 0) parts.lock_tries.look(now, waits, parts.charged);
  std::ranges::sort(waits, std::greater(), [now](auto& wait) { return wait.age(now); });
  return waits;
}

void Tracer::settle(const std::vector<Pending>& waits) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> with_stacks;
  for (const Pending& wait : waits) {
    if (!wait.watched || wait.source != WaitSource::kLock) continue;
    const bool first_of_its_kind = with_stacks.size() < kMostStacksAtWindowEnd &&
                                   with_stacks.emplace(wait.what, wait.cgroup).second;
    parts_->settle(wait, first_of_its_kind || parts_->probes->config().split_caller != 0);
  }
}

std::optional<Inspection> Tracer::inspect(const Pending& wait) {
  std::optional<Inspection> seen;
  if (wait.source == WaitSource::kSleep) {
    seen = parts_->open_sleeps.inspect(wait);
  } else if (wait.source == WaitSource::kRetry) {
    seen = parts_->retries.inspect(wait);
  } else if (wait.source == WaitSource::kLockTries) {
    seen = parts_->lock_tries.inspect(wait);
  } else if (const lb_inspection& answer = parts_->inspect(wait, false);
             Instant(Nanos(answer.start)) == wait.start) {
    seen = parts_->decoder.in_progress(answer);
  }
  if (!seen) return seen;
  seen->sample.totals.total += wait.inherited.value_or(Nanos{});
  parts_->add_cause(seen->sample, wait.inherited.has_value());
  if (seen->sample.waiter && wait.cpu < 0)
    seen->sample.waiter->delayed = parts_->delayed_for(wait.tid);
  if (auto& lock = seen->sample.lock; lock && lock->naming.name == "inode.i_rwsem")
    lock->path = path_of_inode_lock(parts_->names.places(), lock->address);
  return seen;
}

UserSide Tracer::user_side(std::uint32_t tid, bool with_frames) const {
  Probes& probes = *parts_->probes;
  const SavedTask task = saved_task(probes, parts_->names, tid);
  if (task.frames.empty()) return {};
  const Program program = parts_->names.program_of(task.actor.task);
  UserSide side{program.command_line()};
  if (with_frames) {
    side.frames = program.frames(
        Object(probes, parts_->names.catalog().find_struct("pt_regs"), task.user_registers));
  }
  // If the task has run meanwhile, its pages may have been freed and reused, so what was read could
  // be another task's memory.
  if (has_run_since(probes, task)) return {};
  // A frame's file is opened through /proc, by the task's pid on the host. In any other pid
  // namespace that pid would name a different task, so drop the paths.
  if (!parts_->names.is_in_host_pid_namespace()) {
    for (UserFrame& frame : side.frames) frame.path.clear();
  }
  return side;
}

std::optional<Inspection> Tracer::inspect_thread(std::uint32_t tid) {
  if (auto hold_up = parts_->cpus.ledger().why_without_a_cpu(tid)) {
    return Inspection{{.holder = std::move(hold_up->holder),
                       .source = WaitSource::kCpu,
                       .cause = std::move(hold_up->cause)}};
  }
  const SavedTask task = saved_task(*parts_->probes, parts_->names, tid);
  const auto explanation = parts_->explainer.explain(task);
  if (!explanation || explanation->is_meant) return std::nullopt;
  return explanation->inspection({task.actor.cgroup}, {});
}

TracerLosses Tracer::losses() const {
  TracerLosses lost{.waits = parts_->probes->skipped_begins() + parts_->open_sleeps.lost(),
                    .stacks = parts_->decoder.lost_stacks() + parts_->finished_sleeps.lost_stacks(),
                    .long_waits = parts_->long_waits.lost()};
  for (lb_cpu& cpu : parts_->probes->cpus) {
    lost.waits += shared(cpu.account.lost_waits);
    lost.histories += shared(cpu.account.lost_evidence);
    for (lb_lane& lane : cpu.account.lanes) lost.rows += shared(lane.lost_rows);
  }
  return lost;
}

ProbeRuns Tracer::cost() const {
  ProbeRuns cost;
  for (lb_cpu& cpu : parts_->probes->cpus) {
    for (lb_meter& meter : cpu.meters) {
      cost.runs += shared(meter.runs);
      cost.time += Nanos(shared(meter.sampled_ns) * LB_RUNS_PER_SAMPLE);
    }
  }
  return cost;
}

std::vector<std::uint64_t> Tracer::followed_cgroups() const {
  return parts_->probes->followed_cgroups();
}

const Abilities& Tracer::abilities() const {
  return parts_->abilities;
}

}  // namespace lockblame::bpf
