#include "output/analysis/judge/window_evidence.h"

#include "output/analysis/judge/blame.h"

namespace lockblame::analysis {
namespace {

using event::CauseKind;

// Whether the row's waits were page faults on a mapped file, with no suspect whose use of the disk
// would explain them.
bool is_a_file_fault(const event::Row& row) {
  return row.cause() != nullptr && row.cause()->kind == CauseKind::kPage && !row.suspect &&
         std::ranges::any_of(row.waiter->stack, [](const std::string& frame) {
           return frame.starts_with("filemap_fault");
         });
}

// Whether something stands out as the cause of a wait for a CPU, other than a host that is full.
bool is_explained(const Observations& seen, Nanos length) {
  const Blame blame = find_blame(seen);
  const event::Waiting& example = *blame.example;
  if (!example.cpu) return false;
  if (example.unknown_reason == event::Reason::kSteal || example.cpu->is_kept_from_idle_cpus())
    return true;
  // A client often waits a moment for the CPU of the server that it has just woken. So a workload
  // counts as hogging the CPU only if the waiter spends clearly longer waiting than running.
  const bool is_much_slower =
      share_of(seen.total, length) >= threshold::kWaitingToRunning * example.cpu->waiter_cpus;
  return blame.outcome == Blame::Outcome::kHolder && (blame.culprit == nullptr || is_much_slower);
}

}  // namespace

void WindowEvidence::add(const event::Row& row,
                         const std::shared_ptr<const event::Waiting>& waiting) {
  length_ = std::clamp(row.interval, length_, kLongestTime);
  if (!row.waiter || row.waiter->is_interrupt()) return;
  const Subject subject = subject_of(row);
  const Nanos time = std::min(row.wait.total, kLongestTime);
  WindowFinding& finding = findings_[subject];
  finding.seen.add_row(waiting, time, row.hold.max);
  if (row.cause() != nullptr && is_about_the_cpu(row.cause()->kind))
    return add_wait_for_a_cpu(row, finding);
  finding.longest_wait = std::max(finding.longest_wait, row.wait.max);
  finding.ended_waits += row.wait.count;
  if (is_a_file_fault(row)) add_time(in_file_faults_[subject.waiter], time);
  // A row's total is thread time. Fifty tasks behind one hold lose only that hold's length in wall
  // time, so cap the total at the holds' time if that is known.
  add_time(most_by_cgroup_[{subject, std::hash<std::string>()(row.waiter->workload.cgroup_path)}],
           row.hold.total > Nanos{} ? std::min(time, row.hold.total) : time);
}

void WindowEvidence::add_wait_for_a_cpu(const event::Row& row, WindowFinding& finding) {
  // Waits for a CPU are estimated from samples, so their rows have a count of 0. A window that is
  // full of waiting, but in which no wait ended, would be taken for one long wait. So pretend that
  // one did.
  finding.ended_waits = 1;
  const bool is_behind_itself =
      row.is_for(CauseKind::kCpu) &&
      (row.relation == event::Relation::kSelf ||
       (row.holder && key_of(row.holder->workload) == key_of(row.waiter->workload)));
  if (!row.cpu) return;
  Nanos& sum = is_behind_itself ? lost_to_own_threads_[subject_of(row)] : finding.wall_time;
  sum = std::min(sum + std::clamp(row.cpu->lost, Nanos{}, length_), length_);
}

// When a workload's threads wait for CPUs that its other threads are using, that is usually
// ordinary work and is not counted. But if it waits even longer for other workloads, those have
// crowded its threads onto fewer CPUs, so the waits among its own threads count too.
void WindowEvidence::add_waits_for_own_threads() {
  for (const auto& [subject, lost] : lost_to_own_threads_) {
    Nanos& wall_time = findings_.at(subject).wall_time;
    if (wall_time >= lost) wall_time = std::min(wall_time + lost, length_);
  }
}

// A workload's waiting for a CPU is known from two sources: the agent's own samples (the rows) and
// the kernel's pressure figure. This keeps only one of them. The samples are preferred, because
// they name who had the CPU. But they miss a waiting real-time task, and miss everything while the
// agent has no CPU itself. So the kernel's figure is used if it is over three times as large.
void WindowEvidence::choose_between_cpu_rows_and_pressure() {
  const auto time_in = [](const std::map<Subject, WindowFinding>& findings,
                          event::WorkloadKey waiter) {
    Nanos sum{};
    for (const CauseKind kind : {CauseKind::kCpu, CauseKind::kCpuLimit}) {
      const auto found = findings.find({waiter, key_of(kind)});
      if (found != findings.end())
        sum += std::max(found->second.wall_time, found->second.seen.total);
    }
    return sum;
  };
  for (const auto& [waiter, pressure] : pressures_) {
    const bool rows_suffice = time_in(findings_, waiter) >= time_in(from_pressure_, waiter) / 3;
    for (const CauseKind kind : {CauseKind::kCpu, CauseKind::kCpuLimit})
      (rows_suffice ? from_pressure_ : findings_).erase({waiter, key_of(kind)});
  }
}

void WindowEvidence::lower_the_threshold_of_explained_cpu_waits() {
  for (auto& [subject, finding] : findings_) {
    if (subject.awaited == key_of(CauseKind::kCpu) && finding.wall_time > Nanos{} &&
        is_explained(finding.seen, length_))
      finding.starting_share = threshold::kExplainedShortage;
  }
}

void WindowEvidence::add(const event::Pressure& pressure) {
  length_ = std::clamp(pressure.interval, length_, kLongestTime);
  WorkloadPressure& sum = pressures_[key_of(pressure.waiter.workload)];
  sum.on_locks = std::max(sum.on_locks, pressure.lock);
  sum.blocked = std::max(sum.blocked, pressure.blocking);
  sum.on_memory = std::max(sum.on_memory, pressure.memory.value_or(Nanos{}));
  if (pressure.suspect) sum.taker_of_memory = pressure.suspect;

  // The kernel's throttled time is summed over all CPUs, so it can exceed the wall time. But a
  // throttled task also counts in the CPU pressure `cpu`, which is wall time, so that serves as a
  // cap. For the other waits for a CPU, `cpu_full` is preferred to `cpu`, because it leaves out the
  // time in which the workload's tasks only wait for each other.
  Nanos throttled = pressure.throttled.value_or(Nanos{});
  if (pressure.cpu && pressure.cpu_full) throttled = std::min(throttled, *pressure.cpu);
  const Nanos without_a_cpu = pressure.cpu_full.value_or(pressure.cpu.value_or(Nanos{}));
  add_from_pressure(pressure, CauseKind::kCpuLimit, throttled);
  add_from_pressure(pressure, CauseKind::kCpu, without_a_cpu - throttled);
  add_from_pressure(pressure, CauseKind::kMemory, pressure.memory.value_or(Nanos{}));
}

void WindowEvidence::add_from_pressure(const event::Pressure& pressure, CauseKind kind,
                                       Nanos time) {
  time = std::min(time, length_);
  if (share_of(time, length_) < threshold::kLimitOrFault * threshold::kToGoOn) return;
  WindowFinding& finding = from_pressure_[{key_of(pressure.waiter.workload), key_of(kind)}];
  if (time <= finding.wall_time) return;
  auto waiting = std::make_shared<event::Waiting>();
  waiting->awaited = event::Cause{kind};
  waiting->waiter = pressure.waiter;
  if (kind == CauseKind::kCpuLimit && pressure.has_cpu_limit.value_or(true)) {
    waiting->relation = event::Relation::kSelf;
    waiting->holder = {.workload = pressure.waiter.workload, .evidence = event::Evidence::kLimit};
  }
  finding = {.wall_time = time, .ended_waits = 1};
  if (kind == CauseKind::kMemory && pressure.suspect) {
    waiting->suspect = pressure.suspect;
    finding.starting_share = threshold::kExplainedShortage;
  }
  finding.seen.add_row(waiting, time);
}

// A workload whose files do not fit in its memory reads the same pages again and again. The kernel
// counts few of those reads as waits for memory, so they would pass for ordinary work. This reports
// them as waiting for memory, if there is also some sign that memory is short.
void WindowEvidence::add_thrashing() {
  for (const auto& [workload, in_faults] : in_file_faults_) {
    const WindowFinding& reading = findings_.at({workload, key_of(CauseKind::kPage)});
    const auto limit = findings_.find({workload, key_of(CauseKind::kMemoryLimit)});
    const Nanos at_limit = limit == findings_.end() ? Nanos{} : limit->second.wall_time;
    const Nanos on_memory = std::max(at_limit, pressures_[workload].on_memory);
    const Nanos faulting = std::min(in_faults, reading.wall_time);
    const bool lacks_memory = pressures_[workload].taker_of_memory ||
                              share_of(on_memory, length_) >= threshold::kSignOfLittleMemory;
    if (!lacks_memory || share_of(faulting, length_) < threshold::kThrashing) continue;
    add_from_pressure({.waiter = {.workload = reading.seen.row.wait->waiter->workload},
                       .suspect = pressures_[workload].taker_of_memory},
                      CauseKind::kMemory, std::max(faulting, at_limit));
    from_pressure_.at({workload, key_of(CauseKind::kMemory)}).starting_share =
        threshold::kThrashing;
  }
}

// First, if a workload has used up the host's memory, names it as the suspect for others' waits in
// reclaim. Second, if the probes saw why a waiter lacked memory (a limit, or reclaim), merges the
// kernel's memory pressure figure into that finding, so that it gives no separate incident. The
// larger time is kept. The kernel's can be larger, since it includes CPU time spent freeing memory.
void WindowEvidence::add_memory_pressure() {
  for (const auto& [waiter, pressure] : pressures_) {
    const auto reclaim = findings_.find({waiter, key_of(CauseKind::kReclaim)});
    if (reclaim == findings_.end() || !pressure.taker_of_memory) continue;
    Observations& seen = reclaim->second.seen;
    auto waiting = std::make_shared<event::Waiting>(*seen.row.wait);
    waiting->suspect = pressure.taker_of_memory;
    seen.suspects[key_of(waiting->suspect->workload)] +=
        {.in_rows = seen.total, .row = {waiting, seen.total}};
  }
  std::erase_if(from_pressure_, [this](const auto& entry) {
    const auto& [subject, pressure] = entry;
    if (subject.awaited != key_of(CauseKind::kMemory)) return false;
    for (const CauseKind kind : {CauseKind::kMemoryLimit, CauseKind::kReclaim}) {
      const auto known = findings_.find({subject.waiter, key_of(kind)});
      if (known == findings_.end()) continue;
      known->second.wall_time = std::max(known->second.wall_time, pressure.wall_time);
      return true;
    }
    return false;
  });
}

void WindowEvidence::share_out_time_blocked() {
  const auto is_on_a_disk = [](const WindowFinding& finding) {
    const event::Cause* cause = finding.seen.row.wait->cause();
    return cause != nullptr && has_trait(cause->kind, event::kOnADisk);
  };
  boost::container::flat_map<event::WorkloadKey, Nanos> on_disks;
  for (const auto& [subject, finding] : findings_) {
    if (is_on_a_disk(finding)) add_time(on_disks[subject.waiter], finding.wall_time);
  }
  for (auto& [subject, finding] : findings_) {
    const auto pressure = pressures_.find(subject.waiter);
    if (pressure == pressures_.end() || !is_on_a_disk(finding)) continue;
    const Nanos blocked = std::min(pressure->second.blocked, length_);
    finding.seen.part_of_time_blocked =
        scaled(finding.wall_time, std::min(share_of(blocked, on_disks[subject.waiter]), 1.0));
  }
}

void WindowEvidence::add_other_waiters() {
  std::map<Subject, Nanos> caused;  // by holder and lock
  boost::container::flat_map<event::WorkloadKey, Nanos> all_waiting;
  for (const auto& [subject, finding] : findings_) {
    if (!finding.seen.row.wait->waiter->is_workload() || is_about_the_cpu(subject)) continue;
    add_time(all_waiting[subject.waiter], finding.seen.total);
    for (const auto& [holder, party] : finding.seen.holders)
      add_time(caused[{holder, subject.awaited}], party.in_rows);
  }
  const auto time_in = [](const auto& times, const auto& key) {
    const auto found = times.find(key);
    return found == times.end() ? Nanos{} : found->second;
  };
  for (auto& [subject, finding] : findings_) {
    if (is_about_the_cpu(subject)) continue;
    Observations& seen = finding.seen;
    seen.caused = time_in(caused, subject);
    seen.all_waiting = time_in(all_waiting, subject.waiter);
    for (Observations::Parties* parties : {&seen.holders, &seen.suspects}) {
      for (auto& [other, party] : *parties) {
        const auto reverse = findings_.find({other, subject.awaited});
        party.caused = time_in(caused, Subject{other, subject.awaited});
        party.all_waiting = time_in(all_waiting, other);
        if (other == subject.waiter || reverse == findings_.end()) continue;
        const Observations::Parties& its_holders = reverse->second.seen.holders;
        if (const auto waiter = its_holders.find(subject.waiter); waiter != its_holders.end())
          party.behind_waiter = waiter->second.in_rows;
        // A workload that floods a lock also waits while its victims hold it. If `party` is such a
        // victim, the waiter has brought that waiting on itself, so do not count it as caused by
        // other workloads.
        const bool is_its_victim = party.behind_waiter >= party.in_rows / 10 &&
                                   seen.caused >= party.caused * threshold::kClearlyMore;
        if (is_its_victim) seen.behind_others -= std::min(seen.behind_others, party.in_rows);
      }
    }
  }
}

std::map<Subject, WindowFinding> WindowEvidence::take_findings() {
  for (const auto& [place, time] : most_by_cgroup_) {
    Nanos& wall_time = findings_.at(place.first).wall_time;
    wall_time = std::max(wall_time, std::min(time, length_));
  }
  for (auto& [subject, finding] : findings_) {
    const auto pressure = pressures_.find(subject.waiter);
    if (pressure == pressures_.end() || is_about_the_cpu(subject)) continue;
    const bool is_lock = finding.seen.row.wait->is_for_a_lock();
    const Nanos measured = is_lock ? pressure->second.on_locks : pressure->second.blocked;
    if (measured > Nanos{}) finding.wall_time = std::min({measured, finding.seen.total, length_});
  }
  share_out_time_blocked();
  add_other_waiters();
  add_waits_for_own_threads();
  choose_between_cpu_rows_and_pressure();
  lower_the_threshold_of_explained_cpu_waits();
  add_thrashing();
  add_memory_pressure();
  findings_.merge(from_pressure_);
  return std::move(findings_);
}

}  // namespace lockblame::analysis
