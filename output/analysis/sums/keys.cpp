#include "output/analysis/sums/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::analysis {
namespace {

using event::Basis;
using event::Party;
using event::Relation;
using event::Waiting;

Cell placeholder(std::string_view words) {
  return {'(' + std::string(words) + ')', true};
}

// An event can lack a holder and still say how the holder is related to the waiter. That happens
// with `--hide holder`, and when small rows are merged. The cell then shows the relation in place
// of a name, as in "(neighbour)".
Cell holder_name(const Waiting& waiting) {
  if (waiting.is_held_by_the_kernel()) return placeholder("kernel");
  if (waiting.holder) return name_of(*waiting.holder);
  if (waiting.relation == Relation::kKernel) return {};
  if (waiting.relation == Relation::kSelf && waiting.waiter) return name_of(*waiting.waiter);
  return placeholder(word(waiting.relation));
}

Cell reason_name(const Waiting& waiting) {
  if (!waiting.is_for_a_lock()) return placeholder("no lock");
  if (waiting.relation != Relation::kUnknown) return placeholder("holder known");
  return {std::string(word(waiting.unknown_reason))};
}

Cell plain_reason(const Waiting& waiting) {
  const Basis basis = waiting.suspect ? waiting.suspect->basis : Basis::kNone;
  const std::string suspect = waiting.suspect ? name_of(*waiting.suspect).text : "";
  if (basis == Basis::kNext) return placeholder("behind " + suspect + ", which had no CPU");
  if (basis == Basis::kWrites) return placeholder("perhaps " + suspect + ", which wrote most");
  if (basis == Basis::kOwner) return placeholder("not sampled, perhaps " + suspect);
  const std::string_view words = reason_in_words(waiting.unknown_reason);
  return words.empty() ? Cell{} : placeholder(words);
}

// The cell for the lock column. A cause is shown there in brackets, as in "[journal vda]".
Cell lock_or_cause(const Waiting& waiting) {
  if (const event::Lock* lock = waiting.lock())
    return lock->name.empty() ? placeholder("unnamed " + lock->kind) : Cell{lock->name};
  return waiting.cause() != nullptr ? Cell{'[' + cause_label(*waiting.cause()) + ']'} : Cell{};
}

Cell cause_name(const Waiting& waiting) {
  if (waiting.is_for_a_lock()) return placeholder("lock");
  return {what_of(waiting.awaited)};
}

std::string kind_and_mode(const event::Lock& lock) {
  return lock.mode.empty() ? lock.kind : lock.kind + ":" + lock.mode;
}

std::string thread_name(const Party& party) {
  if (!party.process) return "";
  const event::Process& task = *party.process;
  return fmt::format("{}[{}]", task.thread_name.empty() ? task.name : task.thread_name,
                     task.thread_id != 0 ? task.thread_id : task.pid);
}

std::string joined_frames(const Party& party) {
  std::string joined;
  for (const std::string& frame : std::views::reverse(party.stack)) {
    if (!joined.empty()) joined += ';';
    const std::size_t start = joined.size();
    joined += event::function_of(frame);
    std::replace(joined.begin() + static_cast<std::ptrdiff_t>(start), joined.end(), ';', ':');
  }
  return joined;
}

// The pod's owner, such as its Deployment. If no owner is known, the workload's own name is used.
Cell owner_name(const Party& party) {
  const event::Workload& workload = party.workload;
  if (workload.owner_name.empty()) return name_of(party);
  return {workload.k8s_namespace + '/' + workload.owner_name};
}

std::string cgroup_path(const Party& party) {
  return party.workload.cgroup_path;
}

Cell party_name(const Party& party) {
  return name_of(party);
}

// The cell's text is empty if the value is not known.
Cell value(Key key, const Waiting& row, const Origin& origin) {
  const auto of = [](const auto& part, auto field) {
    return part ? Cell{std::invoke(field, *part)} : Cell{};
  };
  // clang-format off
  switch (key) {
    case Key::kWaiter: return of(row.waiter, party_name);
    case Key::kHolder: return holder_name(row);
    case Key::kLock: return lock_or_cause(row);
    case Key::kKind: return row.is_for_a_lock() ? of(row.lock(), kind_and_mode) : placeholder("no lock");
    case Key::kInstance: return of(row.lock(), &event::Lock::instance);
    case Key::kAddress: return of(row.lock(), &event::Lock::address);
    case Key::kCaller: return of(row.waiter, &Party::caller);
    case Key::kSyscall: return of(row.waiter, &Party::syscall);
    case Key::kThread: return of(row.waiter, thread_name);
    case Key::kCgroup: return of(row.waiter, cgroup_path);
    case Key::kHolderCaller: return of(row.holder, &Party::caller);
    case Key::kHolderThread: return of(row.holder, thread_name);
    case Key::kRelation: return {std::string(word(row.relation))};
    case Key::kHost: return {std::string(origin.host)};
    case Key::kReason: return reason_name(row);
    case Key::kCause: return cause_name(row);
    case Key::kTime: return {event::format_time(origin.step_start)};
    case Key::kOwner: return of(row.waiter, owner_name);
    case Key::kHolderOwner: return row.holder ? owner_name(*row.holder) : holder_name(row);
    case Key::kStack: return of(row.waiter, joined_frames);
    case Key::kHolderStack: return of(row.holder, joined_frames);
  }
  // clang-format on
  return {};
}

}  // namespace

// In the order of Key. Stacks are chosen by `--stacks`, not by `--by`.
const std::vector<std::string>& key_names() {
  static const std::vector<std::string> kNames{
      "waiter",  "holder", "lock",   "kind",          "instance",      "address",  "caller",
      "syscall", "thread", "cgroup", "holder-caller", "holder-thread", "relation", "host",
      "reason",  "cause",  "time",   "owner",         "holder-owner"};
  return kNames;
}

std::string_view name_of(Key key) {
  return key_names().at(static_cast<std::size_t>(key));
}

Key parse_key(std::string_view name) {
  return static_cast<Key>(std::ranges::find(key_names(), name) - key_names().begin());
}

Cell cell(Key key, const Waiting& waiting, const Origin& origin, Wording wording) {
  Cell found = wording == Wording::kPlain && key == Key::kHolder ? plain_reason(waiting) : Cell{};
  if (found.text.empty()) found = value(key, waiting, origin);
  if (!found.text.empty()) return {event::as_text(found.text), found.is_placeholder};
  const bool is_folded = key != Key::kHost && !waiting.lock() && !waiting.cause();
  return placeholder(is_folded ? "folded" : "unknown");
}

Cell name_of(const Party& party) {
  const event::Workload& workload = party.workload;
  if (party.is_interrupt()) return placeholder(word(party.context));
  if (party.is_kernel_thread()) return placeholder("kernel");
  if (!workload.name.empty()) return {event::as_text(workload.name)};
  if (workload.cgroup_id.empty()) return placeholder("unknown");
  return {"cgroup:" + event::as_text(workload.cgroup_id)};
}

std::vector<std::string> other_names_of(const event::Workload& holder) {
  // A unit that is nested in another, such as one in a user's session, has a name of the form
  // "OUTER/UNIT". The user chose UNIT, so it must not match a filter that is meant for the host's
  // own unit of that name.
  if (holder.name.ends_with('/' + holder.unit)) return {holder.cgroup_path};
  constexpr std::string_view kSuffix = ".service";
  const std::string service = holder.unit.ends_with(kSuffix)
                                  ? holder.unit.substr(0, holder.unit.size() - kSuffix.size())
                                  : "";
  return {holder.container_name, holder.k8s_container, holder.pod_name,
          holder.cgroup_path,    holder.unit,          service};
}

Waiting waiting_of(const event::Incident& incident) {
  return {.awaited = incident.awaited,
          .relation = incident.relation,
          .waiter = incident.waiter,
          .holder = incident.culprit,
          .suspect = incident.suspect};
}

}  // namespace lockblame::analysis
