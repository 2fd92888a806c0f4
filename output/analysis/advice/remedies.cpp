#include "output/analysis/advice/remedies.h"

#include <fmt/format.h>

#include "output/analysis/advice/controls.h"

namespace lockblame::analysis {
namespace {

using event::Basis;
using event::CauseKind;
using event::Evidence;
using event::Party;
using event::Workload;

bool has_a_setting(const event::Cause* cause) {
  return cause != nullptr && !cause->limit.empty();
}

const event::Cause* cause_of(const Party* party) {
  return party != nullptr && party->cause ? &*party->cause : nullptr;
}

Remedy raise_limit(const NamedLimit& limit) {
  const auto raise = [&limit](Control control, std::string_view or_else) {
    return fmt::format("Raise or remove {}, or {}.", control_in_words(control, limit.owner),
                       or_else);
  };
  const CauseKind kind = limit.cause.kind;
  if (kind == CauseKind::kCpuLimit) {
    return {
        kind,
        "The quota is used up early in each period, and the tasks then stand still until the next.",
        raise(Control::kCpuLimit, "have the program run fewer threads at once")};
  }
  if (kind == CauseKind::kIoLimit) {
    return {kind, "The kernel holds requests back to keep to that limit, however idle the disk is.",
            raise(Control::kIoLimit, "have the program read and write less")};
  }
  if (limit.cause.limit.starts_with("memory.high")) {
    return {
        kind,
        "The cgroup is over `memory.high`, so the kernel slows it down on purpose. That can last "
        "for ever, as it never ends in a kill.",
        raise(Control::kMemoryHigh, "have the program use less memory")};
  }
  return {kind,
          "The cgroup's memory and the files that it uses do not fit under that limit, so the same "
          "pages are dropped and read again.",
          raise(Control::kMemoryMax, "have the program use less memory")};
}

// Advice for the workload `starved`, which waits for a CPU. `runner` has that CPU, and is null if
// no other party stands out. `is_pinned` means that affinity keeps `starved` off idle CPUs.
Remedy share_cpus(const Workload& starved, const Party* runner, bool is_pinned) {
  const std::string weight = control_in_words(Control::kCpuWeight, starved);
  std::string steps;
  if (is_pinned) {
    steps = fmt::format(
        "Let the waiter use the idle CPUs: look at {}, and at its threads' affinity (`taskset "
        "-p`). ",
        control_in_words(Control::kCpuSet, starved));
  }
  if (runner == nullptr) {
    return {CauseKind::kCpu,
            is_pinned ? "The waiter is tied to CPUs that are full."
                      : "The workloads together want more CPU time than the host has.",
            is_pinned ? steps + "Or move the other workloads off its CPUs."
                      : fmt::format("Move a workload to another host, or add CPUs. To put this one "
                                    "first, raise {}.",
                                    weight)};
  }
  if (!runner->is_workload()) {
    return {CauseKind::kCpu, "The kernel's own threads use those CPUs, often for network traffic.",
            steps +
                "Find out with `top -H` which kernel thread is busy, and keep the waiter off its "
                "CPUs."};
  }
  return {
      CauseKind::kCpu, "A neighbour uses all the CPU time that it can get.",
      fmt::format("{}{} {}, or cap the culprit with {}.", steps, is_pinned ? "Or raise" : "Raise",
                  weight, control_in_words(Control::kCpuLimit, runner->workload))};
}

std::optional<Remedy> remedy_for_cpu(const Blame& blame) {
  const event::Waiting& example = *blame.example;
  if (const Party* root = blame.root_cause(); root != nullptr && root->evidence == Evidence::kRan) {
    const Party& starved =
        blame.long_wait->via.empty() ? *blame.holder : blame.long_wait->via.back();
    return share_cpus(starved.workload, root, false);
  }
  if (!example.cpu || !example.is_for(CauseKind::kCpu) ||
      example.unknown_reason == event::Reason::kSteal)
    return std::nullopt;
  const bool names_another =
      blame.outcome == Blame::Outcome::kHolder && blame.relation != event::Relation::kSelf;
  return share_cpus(example.waiter->workload, names_another ? blame.holder : nullptr,
                    example.cpu->is_kept_from_idle_cpus());
}

std::optional<Remedy> remedy_for_suspect(const Party& suspect, CauseKind cause) {
  if (suspect.basis == Basis::kMemory) {
    return Remedy{cause, "The host has run short of memory since the suspect grew.",
                  fmt::format("Cap the suspect with {}, or move it to another host.",
                              control_in_words(Control::kMemoryMax, suspect.workload))};
  }
  if (suspect.basis != Basis::kReads && suspect.basis != Basis::kWrites) return std::nullopt;
  return Remedy{
      cause,
      fmt::format("The suspect {} that disk, and other requests queue behind its own.",
                  suspect.basis == Basis::kReads ? "reads hard from" : "writes in bulk to"),
      fmt::format("Cap the suspect with {}, or give one of the two a disk of its own.",
                  control_in_words(Control::kIoLimit, suspect.workload))};
}

}  // namespace

std::optional<NamedLimit> limit_behind(const Blame& blame) {
  const event::Waiting& example = *blame.example;
  if (has_a_setting(example.cause()) && example.holder)
    return NamedLimit{*example.cause(), example.holder->workload};
  const Party* seen_holder = blame.holder != nullptr && blame.long_wait && blame.long_wait->holder
                                 ? &*blame.long_wait->holder
                                 : nullptr;
  for (const Party* party : {blame.root_cause(), blame.suspect, blame.holder, seen_holder}) {
    const event::Cause* cause = cause_of(party);
    if (!has_a_setting(cause)) continue;
    return NamedLimit{*cause, cause->limit_cgroup.empty()
                                  ? party->workload
                                  : Workload{.cgroup_path = cause->limit_cgroup}};
  }
  return std::nullopt;
}

std::optional<Remedy> remedy_for(const Blame& blame,
                                 const std::optional<NamedLimit>& culprits_limit) {
  if (const auto limit = limit_behind(blame)) return raise_limit(*limit);
  if (auto remedy = remedy_for_cpu(blame)) return remedy;
  // Advise raising a cgroup limit of the culprit only if that limit explains the victim's waiting.
  // A memory limit makes the culprit read more from disk, and a memory or I/O limit makes it hold
  // locks for longer. Raising any other limit would only let the culprit take more of what the
  // victim lacks.
  const CauseKind kind = culprits_limit ? culprits_limit->cause.kind : CauseKind::kNone;
  const bool is_for_a_lock = blame.example->is_for_a_lock();
  const bool is_a_reader = blame.suspect != nullptr && blame.suspect->basis == Basis::kReads;
  const bool explains_it = (kind == CauseKind::kMemoryLimit && (is_for_a_lock || is_a_reader)) ||
                           (kind == CauseKind::kIoLimit && is_for_a_lock);
  if (explains_it && has_a_setting(&culprits_limit->cause)) return raise_limit(*culprits_limit);
  if (blame.suspect == nullptr || blame.example->cause() == nullptr) return std::nullopt;
  return remedy_for_suspect(*blame.suspect, blame.example->cause()->kind);
}

}  // namespace lockblame::analysis
