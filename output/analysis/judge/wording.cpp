#include "output/analysis/judge/wording.h"

#include <fmt/format.h>

#include <cmath>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::analysis {
namespace {

using event::Basis;
using event::CauseKind;
using event::Evidence;
using event::format_duration;
using event::Party;
using event::Relation;
using event::State;
using Outcome = Blame::Outcome;

// The share is rounded to three decimals here, so that the sentence and the `share` field agree.
double share_held_up(const Stretch& stretch) {
  return std::round(1000 * std::min(share_of(stretch.held_up, stretch.duration()), 1.0)) / 1000;
}

// The party's name for the start of a sentence. "the kernel" and "the root cgroup" get a capital
// letter, but a workload's own name keeps its case.
std::string as_first_words(const Party& party) {
  std::string name = name_in_words(party);
  if (name.starts_with("the ") && (party.is_kernel_thread() || party.workload.is_root_cgroup()))
    name[0] = 'T';
  return name;
}

std::string harm_sentence(const Stretch& stretch, const Blame& blame) {
  const std::string who = as_first_words(*blame.example->waiter);
  const bool goes_on = !stretch.is_over && (stretch.is_stuck_now || stretch.has_short_waits);
  const std::string_view stuck = goes_on ? "has been stuck" : "was stuck";
  const std::string_view at_least = stretch.is_inherited ? "at least " : "";
  const bool is_lock = std::holds_alternative<event::Lock>(awaited_in(blame));
  if (stretch.longest_wait >= stretch.duration() * 0.9) {
    return fmt::format("{} {} for {}{}{} {}.", who, stuck, at_least,
                       format_duration(stretch.duration()), is_lock ? " on" : ", waiting for",
                       awaited_in_words(blame));
  }
  return fmt::format(
      "{} {} {} of the time for {}{}, {} {}.", who, stuck,
      event::format_share(scaled(stretch.duration(), share_held_up(stretch)), stretch.duration()),
      at_least, format_duration(stretch.duration()), is_lock ? "on" : "waiting for",
      awaited_in_words(blame));
}

// Says that the wait keeps a process from exiting or being paused, if it does. A wait with the
// cause `exit` is itself part of exiting, so it gets no such sentence.
std::string delay_sentence(const Blame& blame) {
  if (!blame.long_wait || blame.example->is_for(CauseKind::kExit)) return "";
  const event::Delayed delayed = blame.long_wait->waiter->delayed;
  if (delayed == event::Delayed::kNone || blame.long_wait->duration < threshold::kLongWait)
    return "";
  return fmt::format(" That wait keeps one of its processes from {}.",
                     delayed == event::Delayed::kExit ? "exiting" : "being paused");
}

// A clause on the holder's state, such as ", while it is throttled". It is empty if the holder is
// only running or sleeping, or if it is stuck too.
std::string holders_state(const Blame& blame) {
  if (!blame.long_wait || !blame.long_wait->holder) return "";
  const Party& holder = *blame.long_wait->holder;
  const bool is_plain = holder.state == State::kNone || holder.state == State::kRunning ||
                        holder.state == State::kSleeping;
  if ((is_plain && !holder.cause) || holder.is_stuck_too()) return "";
  return ", while it is " + state_in_words(holder);
}

std::string affinity_sentence(const event::CpuFacts& cpu) {
  return cpu.is_kept_from_idle_cpus() ? fmt::format(" The waiter {}.", affinity_in_words(cpu)) : "";
}

std::string runner_sentences(const Blame& blame) {
  const event::CpuFacts cpu = blame.example->cpu.value_or(event::CpuFacts{});
  const std::string share = event::format_share(blame.proved, blame.whole);
  if (blame.relation == Relation::kSelf)
    return fmt::format("Its own threads had the CPU for {} of this waiting.{}", share,
                       affinity_sentence(cpu));
  std::string text = fmt::format(
      "{} had the CPU for {} of this waiting. On average it kept {:.2f} CPUs busy, and the waiter "
      "{:.2f}.",
      as_first_words(*blame.holder), share, cpu.holder_cpus, cpu.waiter_cpus);
  if (cpu.holder_weight > cpu.waiter_weight) {
    text += fmt::format(" The weights intend that: its cpu.weight is {}, and the waiter's is {}.",
                        cpu.holder_weight, cpu.waiter_weight);
  }
  return text + affinity_sentence(cpu);
}

std::string full_host_sentences(const event::CpuFacts& cpu) {
  return fmt::format(
      "There is no culprit: {} full, and no one workload takes far more CPU time than this one.{}",
      cpu.is_kept_from_idle_cpus() ? "its CPUs are" : "the host is", affinity_sentence(cpu));
}

// Explains why a suspect reads so much, if its memory limit is the reason. For example: " It is
// held back by a memory limit (memory.max=25165824), and so reads the same pages again and again."
std::string suspects_limit_sentence(const Party& suspect, const Connections& connections) {
  if (suspect.basis != Basis::kReads) return "";
  Party limited = suspect;
  if (!limited.cause && connections.culprits_limit)
    limited.cause = connections.culprits_limit->cause;
  if (!limited.cause || limited.cause->kind != CauseKind::kMemoryLimit) return "";
  return fmt::format(" It is {}, and so reads the same pages again and again.",
                     state_in_words(limited));
}

std::string holder_sentences(const Stretch& stretch, const Blame& blame) {
  const std::string who = as_first_words(*blame.holder);
  const bool is_own = blame.relation == Relation::kSelf;
  std::string text;
  if (blame.holder->evidence == Evidence::kRan) return runner_sentences(blame);
  if (blame.holder->basis == Basis::kNext)
    return fmt::format("{} is next in line for it, and is {}.", who, state_in_words(*blame.holder));
  if (blame.holder->evidence == Evidence::kLimit) {
    return is_own ? "The limit is its own."
                  : fmt::format("The limit is that of {}.", name_in_words(*blame.holder));
  }
  if (blame.holder->evidence == Evidence::kFreeze) {
    text = who + " froze that file system.";
  } else if (blame.holder->evidence == Evidence::kServer) {
    text = fmt::format("{} runs that {}{}.", who,
                       blame.example->is_for(CauseKind::kScanner) ? "scanner" : "server",
                       holders_state(blame));
  } else if (blame.holder->evidence == Evidence::kReader) {
    text = fmt::format("{} has stopped reading it{}.", is_own ? "Its own reader" : who,
                       holders_state(blame));
  } else if (blame.holder->evidence == Evidence::kParent) {
    text = fmt::format("{} has not reaped that process{}.", is_own ? "One of its own tasks" : who,
                       holders_state(blame));
  } else if (blame.holder->evidence == Evidence::kSurvivor) {
    text = fmt::format("A process of {} has not ended yet{}.",
                       is_own ? "its own" : name_in_words(*blame.holder), holders_state(blame));
  } else if (blame.example->is_for(CauseKind::kProgramLock)) {
    text = fmt::format(
        "Its {} waits for its {}, which holds the mutex{}.",
        thread_in_words(*(blame.long_wait ? blame.long_wait->waiter : blame.example->waiter)),
        thread_in_words(*blame.holder), holders_state(blame));
  } else {
    // While the waiter is still stuck, the current hold has not ended and its length is not known.
    // So do not say how long the holds last.
    const Nanos longest = stretch.is_stuck_now ? Nanos{} : blame.longest_hold;
    text = fmt::format(
        "{} it{}{}.", is_own ? "Its own tasks hold" : who + " holds",
        longest > Nanos{} ? " for up to " + format_duration(longest) + " at a time" : "",
        holders_state(blame));
  }
  if (blame.proved == Nanos{}) return text;
  return fmt::format("{} That is proved for {} of this waiting.", text,
                     event::format_share(blame.proved, blame.whole));
}

// What to call the party that a waiter is directly behind.
std::string_view noun_for(const Party& party) {
  if (party.basis == Basis::kNext) return "next in line";
  if (party.evidence == Evidence::kReader) return "reader";
  return party.evidence == Evidence::kParent ? "parent" : "holder";
}

std::string root_cause_sentences(const event::LongWait& chain) {
  const Party& root = *chain.root_cause;
  std::string state = state_in_words(root);
  state = state.empty() ? "" : ", which is " + state;
  if (root.evidence == Evidence::kFreeze) state = ", which froze a file system";
  if (root.evidence == Evidence::kRan) state = ", which has the CPU";
  const Party& holder = chain.holder ? *chain.holder : *chain.suspect;
  const bool is_held_up = holder.cause || holder.is_stuck_too();
  return fmt::format("The root cause is {}{}{}. The {} is a fellow victim{}.", role_in_words(root),
                     name_in_words(root), state, noun_for(holder),
                     is_held_up ? ": it is " + state_in_words(holder) : "");
}

std::string_view grounds_in_words(Basis basis) {
  if (basis == Basis::kWrites) return "wrote most to that disk";
  if (basis == Basis::kReads) return "read most from that disk";
  if (basis == Basis::kMemory) return "took most of the memory that the host lacks";
  if (basis == Basis::kUnread) return "is not reading the output that has backed up";
  if (basis == Basis::kNext) return "was next in line and had no CPU";
  if (basis == Basis::kOwner) return "had it as most of these waits began";
  return basis == Basis::kReader ? "was its last reader" : "was near it";
}

std::string stuck_holder_sentences(const Blame& blame, const Connections& connections) {
  std::string text =
      fmt::format("No culprit is proved. {} a fellow victim: it is {}.",
                  blame.relation == Relation::kSelf
                      ? fmt::format("The {} is one of its own tasks, and", noun_for(*blame.holder))
                      : fmt::format("The {}, {}, is only", noun_for(*blame.holder),
                                    name_in_words(*blame.holder)),
                  state_in_words(*blame.holder));
  const event::LongWait& chain = *blame.long_wait;
  if (!chain.deadlock && !chain.via.empty() && chain.via.back().cause) {
    text += fmt::format(" Further along, {} is {}.", name_in_words(chain.via.back()),
                        state_in_words(chain.via.back()));
  }
  if (blame.suspect != nullptr) {
    const bool is_halted =
        blame.suspect->state == State::kStopped || blame.suspect->state == State::kFrozen;
    return fmt::format("{} The suspect is {}, which {}.{}", text, name_in_words(*blame.suspect),
                       grounds_in_words(blame.suspect->basis),
                       is_halted ? " It is " + state_in_words(*blame.suspect) + "." : "");
  }
  if (!connections.behind_the_holder) return text;
  return fmt::format("{} The suspect is {}, which is named for the holder's own waiting.", text,
                     name_in_words(*connections.behind_the_holder));
}

std::string unproved_sentences(const Blame& blame, const Connections& connections) {
  if (blame.suspect != nullptr) {
    return fmt::format("No culprit is proved. The suspect is {}, which {}.{}",
                       name_in_words(*blame.suspect), grounds_in_words(blame.suspect->basis),
                       suspects_limit_sentence(*blame.suspect, connections));
  }
  const event::Waiting& example = *blame.example;
  const CauseKind cause = example.cause() != nullptr ? example.cause()->kind : CauseKind::kNone;
  std::string_view why = reason_in_words(example.unknown_reason);
  if (example.relation != Relation::kUnknown) why = "the events name no holder";
  if (example.holder || blame.has_several_holders) why = "no one holder stands out";
  if (cause == CauseKind::kCpuLimit && !example.cpu) why = "the limit is that of a cgroup above it";
  if (cause == CauseKind::kCpu && !example.cpu) why = "it is not known who had the CPU meanwhile";
  return why.empty() ? "No culprit is proved." : fmt::format("No culprit is proved: {}.", why);
}

std::string blame_sentences(const Stretch& stretch, const Blame& blame,
                            const Connections& connections) {
  switch (blame.outcome) {
    case Outcome::kHolder:
      if (!connections.culprits_limit || blame.culprit == nullptr || blame.example->cpu)
        return holder_sentences(stretch, blame);
      return fmt::format("{} Meanwhile {} is itself waiting for {}.",
                         holder_sentences(stretch, blame), name_in_words(*blame.culprit),
                         cause_in_words(connections.culprits_limit->cause));
    case Outcome::kRootCause:
      return root_cause_sentences(*blame.long_wait);
    case Outcome::kStuckHolder:
      return stuck_holder_sentences(blame, connections);
    case Outcome::kMutual:
      return fmt::format("No culprit is proved: it and {} hold each other up.",
                         name_in_words(*blame.holder));
    case Outcome::kHostIsFull:
      return full_host_sentences(*blame.example->cpu);
    case Outcome::kUnproved:
      break;
  }
  return unproved_sentences(blame, connections);
}

// An incident's parties have no stacks. The rows and long waits have those already, and they would
// take up room that the message needs within an event's size limit.
Party without_stacks(Party party) {
  party.stack.clear();
  party.user_stack.clear();
  return party;
}

}  // namespace

void Connections::learn_from(const Blame& other_side, const Blame& own) {
  const event::Cause* cause = other_side.example->cause();
  const bool is_said_already = !holders_state(own).empty();
  if (cause != nullptr && facts_of(cause->kind).nature != event::Nature::kOrdinary &&
      !is_said_already) {
    const event::Waiting& waiting = *other_side.example;
    culprits_limit = {*cause, (waiting.holder ? waiting.holder : waiting.waiter)->workload};
  }
  const Party* named = other_side.culprit != nullptr ? other_side.culprit : other_side.suspect;
  if (own.outcome != Outcome::kStuckHolder || named == nullptr) return;
  const event::WorkloadKey key = key_of(named->workload);
  if (key != key_of(own.example->waiter->workload) && key != key_of(own.holder->workload))
    behind_the_holder = std::make_shared<const Party>(Party{named->workload});
}

event::Incident to_incident(const Stretch& stretch, const Blame& blame,
                            const Connections& connections) {
  const Advice advice = advice_for(blame, connections.culprits_limit);
  const Nanos held_up = std::min(stretch.held_up, stretch.duration());
  event::Incident incident{.ongoing = !stretch.is_over,
                           .began = stretch.began_by_the_clock,
                           .duration = stretch.duration(),
                           .share = share_held_up(stretch),
                           .waiting = std::max(blame.whole + stretch.included_waiting, held_up),
                           .deadlock = stretch.is_deadlock,
                           .is_side_effect = connections.is_side_effect,
                           .awaited = awaited_in(blame),
                           .relation = blame.relation,
                           .waiter = without_stacks(*blame.example->waiter),
                           .advice = advice.name,
                           .finding = {event::as_text(harm_sentence(stretch, blame)),
                                       event::as_text(blame_sentences(stretch, blame, connections)),
                                       advice.likely_cause, advice.what_to_do}};
  if (stretch.included_waiting > Nanos{})
    incident.finding.harm += " That includes its other waits for the disk.";
  incident.finding.harm += delay_sentence(blame);
  if (stretch.is_deadlock)
    incident.finding.blame.insert(0, "This is a deadlock: the holders wait for each other. ");
  if (blame.culprit != nullptr) incident.culprit = without_stacks(*blame.culprit);
  if (blame.suspect != nullptr) incident.suspect = without_stacks(*blame.suspect);
  if (!incident.suspect && blame.outcome == Outcome::kStuckHolder && connections.behind_the_holder)
    incident.suspect = *connections.behind_the_holder;
  for (const Party* link : blame.via) incident.via.push_back(without_stacks(*link));
  return incident;
}

event::Finding finding_on(const event::LongWait& wait) {
  const Stretch stretch{.until = wait.duration,
                        .held_up = wait.duration,
                        .longest_wait = wait.duration,
                        .is_stuck_now = wait.ongoing,
                        .is_deadlock = wait.deadlock,
                        .is_inherited = wait.inherited,
                        .is_over = !wait.ongoing};
  return to_incident(stretch, blame_of(wait), {}).finding;
}

}  // namespace lockblame::analysis
