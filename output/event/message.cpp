#include "output/event/message.h"

#include <fmt/format.h>

#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::event {
namespace {

// Cuts a name to 200 bytes. Workloads choose their own names, and a very long one must not push the
// rest of the sentence out of a truncated message.
std::string brief(std::string_view name) {
  return shorten(as_text(name), 200);
}

std::string name_of(const Lock& lock) {
  std::string name = brief(lock.name);
  if (name.empty()) name = "an unnamed " + (lock.kind.empty() ? "lock" : lock.kind);
  const std::string& which = lock.path.empty() ? lock.instance : lock.path;
  return which.empty() ? name : fmt::format("{} ({})", name, brief(which));
}

std::string process_of(const std::optional<Party>& party) {
  if (!party || !party->process || party->process->name.empty()) return "";
  return fmt::format(" ({})", brief(party->process->name));
}

std::string which_is(const std::optional<Party>& party, bool now) {
  if (party && party->evidence == Evidence::kFreeze) return ", which froze the file system";
  if (party && party->evidence == Evidence::kRan) return ", which had the CPU";
  if (party && party->evidence == Evidence::kLimit) return "";
  if (!party || (party->state == State::kNone && !party->cause)) return "";
  return fmt::format(", which {} {}", now ? "is" : "was", state_in_words(*party));
}

std::string suspicion_of(const Party& suspect, bool now) {
  const std::string who = name_in_words(suspect);
  if (suspect.basis == Basis::kWrites) {
    return fmt::format("perhaps behind {}, which made {:.0f}% of the recent writes", who,
                       100 * suspect.share);
  }
  if (suspect.basis == Basis::kReads) {
    return fmt::format("perhaps behind {}, whose reads were {:.0f}% of the disk's work", who,
                       100 * suspect.share);
  }
  if (suspect.basis == Basis::kOwner) return "holder not sampled, perhaps " + who;
  return (suspect.basis == Basis::kNext ? "behind " + who + ", next in line but without a CPU"
                                        : "held by readers, perhaps " + who) +
         which_is(suspect, now);
}

std::string held_by(const Waiting& waiting, bool now) {
  const auto& holder = waiting.holder;
  const Relation relation = waiting.relation;
  const Evidence evidence = holder ? holder->evidence : Evidence::kNone;
  const std::string state = which_is(holder, now);
  if (waiting.suspect && !holder) return suspicion_of(*waiting.suspect, now);
  if (evidence == Evidence::kServer) return "served by " + name_in_words(*holder) + state;
  if (evidence == Evidence::kReader) return "whose reader is " + name_in_words(*holder) + state;
  if (evidence == Evidence::kParent)
    return "which has to be reaped by " + name_in_words(*holder) + state;
  if (evidence == Evidence::kSurvivor)
    return "which is still alive in " + name_in_words(*holder) + state;
  if (holder && waiting.is_for(CauseKind::kProgramLock))
    return "held by its own " + thread_in_words(*holder) + state;
  if (evidence == Evidence::kLimit) {
    return relation == Relation::kSelf ? "which is its own"
                                       : "which is that of " + name_in_words(*holder);
  }
  if (evidence == Evidence::kRan) {
    return relation == Relation::kSelf ? "while its own threads had it"
                                       : "while " + name_in_words(*holder) + " had it";
  }
  if (!waiting.is_for_a_lock() && !holder)
    return std::string(reason_in_words(waiting.unknown_reason));
  if (waiting.is_held_by_the_kernel()) return "held by the kernel" + process_of(holder) + state;
  if (relation == Relation::kSelf) return "held by its own tasks" + process_of(holder) + state;
  if (holder) return "held by " + name_in_words(*holder) + state;
  if (relation == Relation::kPod) return "held by another container of its pod";
  if (relation == Relation::kNeighbour) return "held by a neighbour";
  const std::string_view words = reason_in_words(waiting.unknown_reason);
  return words.empty() ? "holder unknown" : std::string(words);
}

std::string held_back_by(const Cause& cause) {
  std::string text = "held back by a memory limit";
  if (cause.kind == CauseKind::kIoLimit) text = "held back by an I/O limit";
  if (cause.kind == CauseKind::kCpuLimit) text = "throttled by a CPU limit";
  return cause.limit.empty() ? text : fmt::format("{} ({})", text, brief(cause.limit));
}

std::string as_clause(const std::string& words) {
  return words.empty() ? "" : ", " + words;
}

std::string root_cause_of(const LongWait& wait) {
  if (wait.root_suspect)
    return "suspect: " + name_in_words(*wait.root_suspect) +
           which_is(wait.root_suspect, wait.ongoing) + "; ";
  if (!wait.root_cause) return "";
  const Party& root = *wait.root_cause;
  std::string role = role_in_words(root);
  if (role.empty() && root.lock) role = name_of(*root.lock) + " held by ";
  return "root cause: " + role + name_in_words(root) + which_is(root, wait.ongoing) + "; ";
}

std::string sentence(const Row& row) {
  // A row, which is the sum of similar waits in one window, can have time but a count of zero. That
  // is because a wait's time may be divided among several rows, while the wait is counted in only
  // one of them: the one where it ended, or spent most of its time.
  const bool counted = row.wait.count > 0;
  const bool is_estimated = row.cause() != nullptr && row.cause()->is_estimated;
  std::string text =
      fmt::format("{} waited {}{}", row.waiter ? name_in_words(*row.waiter) : "other workloads",
                  is_estimated ? "about " : "", format_duration(row.wait.total));
  if (counted) text += " in " + format_count(row.wait.count, "wait");
  if (const auto* cause = std::get_if<Cause>(&row.awaited)) {
    text += " for " + cause_in_words(*cause);
  } else {
    text += " on " + (row.lock() != nullptr ? name_of(*row.lock()) : "various locks");
  }
  if (row.waiter) text += as_clause(held_by(row, false));
  if (row.cpu && row.cpu->is_kept_from_idle_cpus() && row.is_for(CauseKind::kCpu))
    text += "; it " + affinity_in_words(*row.cpu);
  return counted || is_estimated ? text : text + ", as part of a longer wait";
}

std::string sentence(const LongWait& wait) {
  std::string text =
      fmt::format("{}{}{} {} for {}{}", wait.deadlock ? "deadlock: " : "", root_cause_of(wait),
                  name_in_words(*wait.waiter), wait.ongoing ? "has been stuck" : "was stuck",
                  wait.inherited ? "at least " : "", format_duration(wait.duration));
  const Cause cause = wait.any_cause() != nullptr ? *wait.any_cause() : Cause{CauseKind::kOther};
  const bool is_frozen = cause.kind == CauseKind::kFrozenFs;
  const bool names_lock = wait.is_for_a_lock() && !is_frozen;
  if (names_lock) text += " on " + name_of(std::get<Lock>(wait.awaited));
  if (wait.waiters > 1) text += ", one of " + format_count(wait.waiters, "waiter");
  if (!names_lock) text += ", waiting for " + cause_in_words(cause);
  // The agent did not see who froze the file system, and no task holds the lock of a frozen file
  // system, so say nothing about a holder.
  if (is_frozen && wait.unknown_reason == Reason::kUnseen) return text;
  return text + as_clause(held_by(wait, wait.ongoing));
}

std::string sentence(const Pressure& pressure) {
  std::vector<std::string> parts;
  const auto add = [&](std::optional<Nanos> time, std::string_view state) {
    if (time < pressure.interval / 100) return;
    parts.push_back(fmt::format("{} for {}{}", state, format_share(*time, pressure.interval),
                                parts.empty() ? " of the time" : ""));
  };
  add(pressure.lock, "waiting for locks");
  add(pressure.blocking, "blocked in the kernel");
  add(pressure.cpu, "waiting for a CPU");
  add(pressure.throttled, "throttled by a CPU limit");
  add(pressure.io, "waiting for I/O");
  add(pressure.memory, "short of memory");
  return fmt::format("in the last {}, {} was {}{}", format_duration(pressure.interval),
                     name_in_words(pressure.waiter),
                     parts.empty() ? "held up for under 1% of the time" : list_in_words(parts),
                     parts.size() > 1 ? "; one wait can count in several of these" : "");
}

std::string sentence(const Incident& incident) {
  return fmt::to_string(fmt::join(incident.finding.sentences(), " "));
}

std::string sentence(const Status& status) {
  std::string text = fmt::format("lockblame {} {}{}, watching {} of {}", status.version,
                                 status.phase == Phase::kRunning ? "is " : "", word(status.phase),
                                 format_count(status.workloads_matched),
                                 format_count(status.workloads_known, "workload"));
  const auto add = [&text](std::string_view intro, const std::vector<std::string>& list) {
    if (list.empty()) return;
    text += fmt::format("; {} {}", intro, brief(fmt::to_string(fmt::join(list, ", "))));
  };
  if (status.lost != Losses{}) text += "; lost " + describe(status.lost);
  add("cannot write to", status.failing_sinks);
  add("nothing matches", status.unmatched);
  add("did you mean", status.nearest);
  add("missing:", status.missing);
  add("blind spots:", status.blind_spots);
  return text;
}

}  // namespace

std::string name_in_words(const Party& party) {
  const Workload& workload = party.workload;
  if (party.is_interrupt()) return fmt::format("{} handlers", word(party.context));
  if (party.is_kernel_thread()) return "the kernel";
  if (workload.name == "/") return "the root cgroup";
  if (!workload.name.empty()) return brief(workload.name);
  return workload.cgroup_id.empty() ? "an unknown workload" : "cgroup " + workload.cgroup_id;
}

std::string thread_in_words(const Party& party) {
  if (!party.process) return "thread";
  return fmt::format("thread {} ({})", party.process->thread_id, brief(party.process->thread_name));
}

std::string affinity_in_words(const CpuFacts& cpu) {
  return fmt::format("may run on only {}, while {:.1f} others were idle on average",
                     format_count(cpu.allowed_cpus, "CPU"), cpu.idle_cpus);
}

std::string role_in_words(const Party& root_cause) {
  if (root_cause.evidence == Evidence::kServer)
    return root_cause.serves == CauseKind::kScanner ? "the file scanner of "
                                                    : "the FUSE server of ";
  if (root_cause.evidence != Evidence::kLimit) return "";
  // Older releases did not say which limit they meant, because they reported only memory limits.
  const CauseKind kind = root_cause.cause ? root_cause.cause->kind : CauseKind::kMemoryLimit;
  if (kind == CauseKind::kCpuLimit) return "the CPU limit of ";
  return kind == CauseKind::kIoLimit ? "the I/O limit of " : "the memory limit of ";
}

std::string state_in_words(const Party& party) {
  const std::string too = party.is_stuck_too() ? "stuck too, " : "";
  if (party.evidence == Evidence::kLimit) return "";
  if (party.evidence == Evidence::kRan) return "using the CPU";
  if (party.cause && facts_of(party.cause->kind).nature == Nature::kLimit)
    return held_back_by(*party.cause);
  if (party.cause) return too + "waiting for " + cause_in_words(*party.cause);
  if (party.state == State::kReclaim) return "reclaiming memory";
  if (party.state == State::kIo) return "waiting for I/O";
  if (party.state == State::kBlocked) return too + "blocked on another lock";
  return std::string(word(party.state));
}

std::string_view reason_in_words(Reason reason) {
  // There is one phrase for each value of the enum Reason, in the same order.
  constexpr auto kPhrases = word_list(
      {"", "woken, waiting for a CPU", "next in line had no CPU", "held by readers",
       "holder not seen", "waiting for an RCU grace period", "holder not sampled",
       "too many locks to follow", "this lock has no holder",
       "the hypervisor gave its CPU to another machine",
       "the lock is held on another host, or by another client of its file server",
       "several workloads have it open", "no other task is left that could end the wait"});
  static_assert(kPhrases.size() == kWords<Reason>.size());
  return kPhrases.at(static_cast<std::size_t>(reason));
}

std::string describe(const Body& body) {
  return as_text(std::visit([](const auto& each) { return sentence(each); }, body));
}

std::string describe(const Losses& lost) {
  std::vector<std::string> parts;
  for (const auto& [count, noun] :
       {std::pair(lost.waits, "wait"), std::pair(lost.rows, "row"), std::pair(lost.stacks, "stack"),
        std::pair(lost.stalls, "stall"), std::pair(lost.events, "event"),
        std::pair(lost.histories, "holder")}) {
    if (count > 0) parts.push_back(format_count(count, noun));
  }
  return list_in_words(parts);
}

}  // namespace lockblame::event
