#include "output/event/message.h"

#include <fmt/format.h>

#include "output/event/causes.h"
#include "output/event/reasons.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::event {
namespace {

// A workload chooses its names, and must not be able to push the rest of the sentence away.
std::string brief(std::string_view name) {
  return shorten(as_text(name), 200);
}

std::string name_of(const Party& party) {
  const Workload& workload = party.workload;
  if (!party.context.empty() && party.context != "task") return party.context + " handlers";
  if (workload.role == kKernelRole) return "the kernel";
  if (workload.name == "/") return "the root cgroup";
  if (!workload.name.empty()) return brief(workload.name);
  return workload.cgroup_id.empty() ? "an unknown workload" : "cgroup " + workload.cgroup_id;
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
  if (party && party->evidence == "freeze") return ", which froze the file system";
  if (!party || (party->state.empty() && !party->cause)) return "";
  return fmt::format(", which {} {}", now ? "is" : "was", state_in_words(*party));
}

std::string suspicion_of(const Party& suspect, bool now) {
  const std::string who = name_of(suspect);
  if (suspect.basis == "writes") {
    return fmt::format("perhaps behind {}, which made {:.0f}% of the recent writes", who,
                       100 * suspect.share);
  }
  if (suspect.basis == "owner") return "holder not sampled, perhaps " + who;
  return (suspect.basis == "next" ? "behind " + who + ", next in line but without a CPU"
                                  : "held by readers, perhaps " + who) +
         which_is(suspect, now);
}

std::string held_by(const Contention& row, bool now) {
  const auto& holder = row.holder;
  const std::string& relation = row.relation;
  const std::string state = which_is(holder, now);
  if (row.suspect && !holder) return suspicion_of(*row.suspect, now);
  if (holder && holder->evidence == "server") return "served by " + name_of(*holder) + state;
  if (holder && holder->evidence == "limit")
    return relation == "self" ? "which is its own" : "which is that of " + name_of(*holder);
  if (row.blocking && !holder) return "";
  if (is_held_by_the_kernel(relation, *row.waiter, holder))
    return "held by the kernel" + process_of(holder) + state;
  if (relation == "self") return "held by its own tasks" + process_of(holder) + state;
  if (holder) return "held by " + name_of(*holder) + state;
  if (relation == "pod") return "held by another container of its pod";
  if (relation == "neighbour") return "held by a neighbour";
  const std::string_view words = reason_in_words(row.unknown_reason);
  return words.empty() ? "holder unknown" : std::string(words);
}

std::string as_clause(const std::string& words) {
  return words.empty() ? "" : ", " + words;
}

std::string root_cause_of(const Stall& stall) {
  if (!stall.root_cause) return "";
  const Party& root = *stall.root_cause;
  std::string role = role_in_words(root);
  if (role.empty() && root.lock) role = name_of(*root.lock) + " held by ";
  return "root cause: " + role + name_of(root) + which_is(root, stall.ongoing) + "; ";
}

std::string sentence(const Contention& row) {
  // A wait is counted where it ends or spent most of its time, which may be another row.
  const bool counted = row.wait.count > 0;
  std::string text =
      fmt::format("{} waited {}", row.waiter ? name_of(*row.waiter) : "other workloads",
                  format_duration(row.wait.total));
  if (counted) text += " in " + format_count(row.wait.count, "wait");
  if (row.blocking) {
    text += " for " + (row.cause ? cause_in_words(*row.cause) : "various things in the kernel");
  } else {
    text += " on " + (row.lock ? name_of(*row.lock) : "various locks");
  }
  if (row.waiter) text += as_clause(held_by(row, false));
  return counted ? text : text + ", as part of a longer wait";
}

std::string sentence(const Stall& stall) {
  std::string text =
      fmt::format("{}{}{} {} for {}{}", stall.deadlock ? "deadlock: " : "", root_cause_of(stall),
                  name_of(stall.waiter), stall.ongoing ? "has been stuck" : "was stuck",
                  stall.inherited ? "at least " : "", format_duration(stall.duration));
  const bool is_frozen = stall.cause && stall.cause->kind == "frozen-fs";
  const bool names_lock = stall.is_on_a_lock() && !is_frozen;
  if (names_lock) text += " on " + name_of(stall.lock);
  if (stall.waiters > 1) text += ", one of " + format_count(stall.waiters, "waiter");
  if (!names_lock) text += ", waiting for " + cause_in_words(stall.cause.value_or(Cause{}));
  // Whoever froze it was not seen, and no task has its lock.
  if (is_frozen && stall.unknown_reason == "unseen") return text;
  return text + as_clause(held_by(stall.as_row(), stall.ongoing));
}

std::string sentence(const Pressure& pressure) {
  std::vector<std::string> parts;
  const auto add = [&](std::optional<Nanos> time, std::string_view by) {
    if (time >= pressure.interval / 100)
      parts.push_back(fmt::format("{} by {}", format_share(*time, pressure.interval), by));
  };
  add(pressure.lock, "locks");
  add(pressure.blocking, "other waits");
  add(pressure.cpu, "want of a CPU");
  add(pressure.throttled, "its CPU limit");
  add(pressure.io, "I/O");
  add(pressure.memory, "want of memory");
  return fmt::format("of the last {}, {} was held up {}", format_duration(pressure.interval),
                     name_of(pressure.waiter), list_in_words(parts));
}

std::string sentence(const Status& status) {
  std::string text = fmt::format("lockblame {} {}{}, watching {} of {}", status.version,
                                 status.phase == "running" ? "is " : "", status.phase,
                                 format_count(status.workloads_matched),
                                 format_count(status.workloads_known, "workload"));
  const auto add = [&text](std::string_view intro, const std::vector<std::string>& list) {
    if (list.empty()) return;
    text += fmt::format("; {} {}", intro, brief(fmt::to_string(fmt::join(list, ", "))));
  };
  if (status.lost != Losses{}) text += "; lost " + describe(status.lost);
  add("nothing matches", status.unmatched);
  add("did you mean", status.nearest);
  add("missing:", status.missing);
  add("blind spots:", status.blind_spots);
  return text;
}

}  // namespace

std::string role_in_words(const Party& root_cause) {
  if (root_cause.evidence == "server") return "the FUSE server of ";
  return root_cause.evidence == "limit" ? "the memory limit of " : "";
}

std::string state_in_words(const Party& party) {
  const std::string too = is_stuck_too(party) ? "stuck too, " : "";
  if (party.cause && party.cause->kind == "memory-limit") return "held back by a memory limit";
  if (party.cause) return too + "waiting for " + cause_in_words(*party.cause);
  if (party.state == "reclaim") return "reclaiming memory";
  if (party.state == "io") return "waiting for I/O";
  return party.state == "blocked" ? too + "blocked on another lock" : party.state;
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
