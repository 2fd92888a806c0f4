#include "output/analysis/advice/choice.h"

#include <fmt/format.h>

#include "output/analysis/advice/advice.h"
#include "output/event/text.h"

namespace lockblame::analysis {
namespace {

using advice::Topic;
using event::CauseKind;
using event::Evidence;
using event::Party;
using event::Reason;

// Workloads choose names such as those of their files. Names are cut to this many bytes, so that a
// very long one cannot push the rest of the sentence out of a truncated message.
constexpr std::size_t kLongestName = 200;

const Topic* topic_of(CauseKind kind) {
  return advice::find_topic(Topic::Category::kCause, word(kind));
}

const Topic* topic_of(const event::Lock& lock) {
  return advice::find_topic(Topic::Category::kLock, lock.name);
}

std::optional<event::Cause> freeze_in(const Blame& blame) {
  const event::Cause* cause = blame.long_wait ? blame.long_wait->any_cause() : nullptr;
  if (cause != nullptr && cause->kind == CauseKind::kFrozenFs) return *cause;
  const event::Lock* lock = blame.example->lock();
  if (blame.holder == nullptr || blame.holder->evidence != Evidence::kFreeze) return std::nullopt;
  return event::Cause{.kind = CauseKind::kFrozenFs,
                      .device = lock != nullptr ? lock->instance : ""};
}

// Collects the functions and the system call that are matched against advice.toml to choose the
// advice. They are usually the holder's. They are the waiter's if the wait is for a cause, or if
// the workload holds the lock itself and the holder's stack is not known.
advice::Signs signs_in(const Blame& blame) {
  const event::Waiting& example = *blame.example;
  const Party* party = example.holder ? &*example.holder : nullptr;
  if (party != nullptr && party->stack.empty() && blame.long_wait && blame.long_wait->holder)
    party = &*blame.long_wait->holder;
  const bool is_own = blame.relation == event::Relation::kSelf;
  if (!example.is_for_a_lock() || (is_own && (party == nullptr || party->stack.empty())))
    party = &*example.waiter;
  advice::Signs signs{.names_another_workload =
                          blame.suspect != nullptr || is_another_workload(blame.relation)};
  if (party == nullptr) return signs;
  signs.functions = {party->caller, party->syscall};
  for (const std::string& frame : party->stack)
    signs.functions.emplace_back(event::function_of(frame));
  return signs;
}

// Returns the topic of advice for the far end of the chain of holders. For example, if the lock's
// holder is itself waiting for a FUSE server, the advice should be about FUSE and not about the
// lock. Returns null if it is not known what holds up that far end.
const Topic* deeper_topic(const Blame& blame) {
  if (blame.holder == nullptr || !blame.long_wait || !blame.long_wait->holder) return nullptr;
  const event::LongWait& wait = *blame.long_wait;
  const bool is_chain = blame.holder == &*wait.holder;
  const bool has_a_stuck_link = is_chain && !wait.via.empty() && wait.via.back().cause;
  const Party& last_stuck = has_a_stuck_link ? wait.via.back() : *wait.holder;
  const auto& root = wait.root_cause ? wait.root_cause : wait.root_suspect;
  const Party& last = is_chain && root ? *root : last_stuck;
  // On a busy host any holder is preempted now and then. So give advice on preemption only if this
  // one wait makes up more than half of all the waiting.
  if (last.state != event::State::kPreempted || wait.duration > blame.whole / 2) {
    const Topic* state = advice::find_topic(Topic::Category::kState, word(last.state));
    if (state != nullptr && !state->cases.empty()) return state;
  }
  if (!is_chain || !(root || last.is_stuck_too())) return nullptr;
  if (last.evidence == Evidence::kServer)
    return topic_of(last.serves == CauseKind::kScanner ? CauseKind::kScanner : CauseKind::kFuse);
  if (last.evidence == Evidence::kLimit && !last.cause) return topic_of(CauseKind::kMemoryLimit);
  if (last.evidence == Evidence::kFreeze) return topic_of(CauseKind::kFrozenFs);
  if (last.cause) return topic_of(last.cause->kind);
  if (last.lock) return topic_of(*last.lock);
  // No wait or kernel lock is known for the last party in the chain, but it may hold something such
  // as a file lock. The advice is then about that thing, which the party before it is waiting for.
  const bool is_behind_a_task =
      last_stuck.cause && has_trait(last_stuck.cause->kind, event::kBehindATask);
  return is_behind_a_task ? topic_of(last_stuck.cause->kind) : nullptr;
}

const Topic* topic_for(const Blame& blame) {
  if (const Topic* deeper = deeper_topic(blame)) return deeper;
  if (freeze_in(blame)) return topic_of(CauseKind::kFrozenFs);
  const event::Waiting& example = *blame.example;
  const Reason reason = example.unknown_reason;
  if (blame.holder == nullptr &&
      (reason == Reason::kWakeup || reason == Reason::kQueue || reason == Reason::kSteal ||
       reason == Reason::kRemote || reason == Reason::kAbandoned))
    return advice::find_topic(Topic::Category::kReason, word(reason));
  if (example.cause() != nullptr) return topic_of(example.cause()->kind);
  return example.lock() != nullptr ? topic_of(*example.lock()) : nullptr;
}

}  // namespace

event::Awaited awaited_in(const Blame& blame) {
  if (const auto freeze = freeze_in(blame)) return *freeze;
  event::Awaited awaited = blame.example->awaited;
  // The per-window sums (rows) do not carry a file's whole path, but stall events do. So take the
  // path from a stall on the same file.
  auto* lock = std::get_if<event::Lock>(&awaited);
  const event::Lock* longest = blame.long_wait ? blame.long_wait->lock() : nullptr;
  if (lock != nullptr && longest != nullptr && longest->instance == lock->instance)
    lock->path = longest->path;
  return awaited;
}

std::string awaited_in_words(const Blame& blame) {
  const event::Awaited awaited = awaited_in(blame);
  if (const auto* cause = std::get_if<event::Cause>(&awaited)) return cause_in_words(*cause);
  const auto& lock = std::get<event::Lock>(awaited);
  if (lock.name.empty())
    return lock.kind.empty() ? "many locks, each too small to name" : "an unnamed " + lock.kind;
  std::string which = event::as_text(lock.path.empty() ? lock.instance : lock.path);
  if (!which.empty()) which = fmt::format(" \"{}\"", event::shorten(which, kLongestName));
  const Topic* topic = topic_of(lock);
  return fmt::format("{}{} ({})",
                     topic != nullptr ? topic->case_for(signs_in(blame)).noun : "a kernel lock",
                     which, event::shorten(event::as_text(lock.name), kLongestName));
}

std::string advice_name_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit) {
  if (const auto remedy = remedy_for(blame, culprits_limit))
    return std::string(word(remedy->topic));
  const Topic* topic = topic_for(blame);
  return topic != nullptr ? topic->names.front() : "";
}

Advice advice_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit) {
  const std::optional<Remedy> remedy = remedy_for(blame, culprits_limit);
  const Topic* topic = remedy ? topic_of(remedy->topic) : topic_for(blame);
  if (topic == nullptr) {
    return {.what_to_do =
                "What to do: there is no advice on this one. `lockblame report --stacks "
                "waiter,holder` shows what each side was doing."};
  }
  const std::string& name = topic->names.front();
  const auto worded = [&name](bool is_general, std::string_view cause, std::string_view steps) {
    return Advice{name,
                  fmt::format("{}: {}", is_general ? "The usual cause" : "The likely cause", cause),
                  fmt::format("What to do: {} More: lockblame explain {}", steps, name)};
  };
  const advice::Case& found = topic->case_for(signs_in(blame));
  // If the suspect writes heavily, `remedy` says to limit its I/O. But if `found` was chosen by the
  // waiter's own stack or system call, such as an unmount, its advice is more specific, so use
  // that.
  const bool knows_better = blame.suspect != nullptr &&
                            blame.suspect->basis == event::Basis::kWrites &&
                            !found.functions.empty() && !found.needs_another_workload;
  if (remedy && !knows_better) return worded(false, remedy->likely_cause, remedy->what_to_do);
  return worded(&found == &topic->cases.back(), found.when, found.what_to_do);
}

}  // namespace lockblame::analysis
