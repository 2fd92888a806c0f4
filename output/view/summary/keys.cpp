#include "output/view/summary/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "output/event/causes.h"
#include "output/event/reasons.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

using event::Contention;
using event::Party;

// Folding and `--hide holder` leave only the relation.
std::string holder_name(const Contention& row) {
  if (row.relation == "kernel" &&
      (!row.waiter || is_held_by_the_kernel(row.relation, *row.waiter, row.holder)))
    return "(kernel)";
  if (row.holder) return workload_name(*row.holder);
  if (row.relation == "kernel") return "";
  if (row.relation == "self" && row.waiter) return workload_name(*row.waiter);
  return row.relation.empty() ? "" : "(" + row.relation + ")";
}

std::string reason_name(const Contention& row) {
  if (row.blocking) return "(no lock)";
  return row.relation.empty() || row.relation == "unknown" ? row.unknown_reason : "(holder known)";
}

std::string plain_reason(const Contention& row) {
  if (row.suspect && row.suspect->basis == "next") {
    return fmt::format("(behind {}, which had no CPU)", workload_name(*row.suspect));
  }
  if (row.suspect && row.suspect->basis == "writes") {
    return fmt::format("(perhaps {}, which wrote most)", workload_name(*row.suspect));
  }
  if (row.suspect && row.suspect->basis == "owner")
    return fmt::format("(not sampled, perhaps {})", workload_name(*row.suspect));
  const std::string_view words = event::reason_in_words(row.unknown_reason);
  return words.empty() ? "" : fmt::format("({})", words);
}

std::string lock_name(const event::Lock& lock) {
  return lock.name.empty() && !lock.kind.empty() ? "(unnamed " + lock.kind + ")" : lock.name;
}

// Where a table has the lock, a cause stands in brackets.
std::string lock_or_cause(const Contention& row) {
  if (row.lock) return lock_name(*row.lock);
  return row.cause ? '[' + event::cause_label(*row.cause) + ']' : "";
}

std::string cause_name(const Contention& row) {
  if (!row.blocking) return "(lock)";
  return row.cause ? row.cause->kind : "";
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
    joined += function_of(frame);
    std::replace(joined.begin() + static_cast<std::ptrdiff_t>(start), joined.end(), ';', ':');
  }
  return joined;
}

// A workload with no known owner stands for itself.
std::string owner_name(const Party& party) {
  const event::Workload& workload = party.workload;
  return workload.owner_name.empty() ? workload_name(party)
                                     : workload.k8s_namespace + '/' + workload.owner_name;
}

std::string cgroup_path(const Party& party) {
  return party.workload.cgroup_path;
}

std::string value(Key key, const Contention& row, const Origin& origin) {
  const auto of = [](const auto& part, auto field) {
    return part ? std::string(std::invoke(field, *part)) : std::string();
  };
  // clang-format off
  switch (key) {
    case Key::kWaiter: return of(row.waiter, workload_name);
    case Key::kHolder: return holder_name(row);
    case Key::kLock: return lock_or_cause(row);
    case Key::kKind: return row.blocking ? "(no lock)" : of(row.lock, kind_and_mode);
    case Key::kInstance: return of(row.lock, &event::Lock::instance);
    case Key::kAddress: return of(row.lock, &event::Lock::address);
    case Key::kCaller: return of(row.waiter, &Party::caller);
    case Key::kSyscall: return of(row.waiter, &Party::syscall);
    case Key::kThread: return of(row.waiter, thread_name);
    case Key::kCgroup: return of(row.waiter, cgroup_path);
    case Key::kHolderCaller: return of(row.holder, &Party::caller);
    case Key::kHolderThread: return of(row.holder, thread_name);
    case Key::kRelation: return row.relation;
    case Key::kHost: return std::string(origin.host);
    case Key::kReason: return reason_name(row);
    case Key::kCause: return cause_name(row);
    case Key::kTime: return event::format_time(origin.step_start);
    case Key::kOwner: return of(row.waiter, owner_name);
    case Key::kHolderOwner: return row.holder ? owner_name(*row.holder) : holder_name(row);
    case Key::kStack: return of(row.waiter, joined_frames);
    case Key::kHolderStack: return of(row.holder, joined_frames);
  }
  // clang-format on
  return "";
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

std::string cell(Key key, const Contention& row, const Origin& origin, Wording wording) {
  std::string found = wording == Wording::kPlain && key == Key::kHolder ? plain_reason(row) : "";
  if (found.empty()) found = value(key, row, origin);
  if (found.empty()) return std::string(row.folded ? kFolded : kUnknown);
  return event::as_text(found);
}

std::string workload_name(const Party& party) {
  if (!party.context.empty() && party.context != "task")
    return "(" + event::as_text(party.context) + ")";
  if (party.workload.role == event::kKernelRole) return "(kernel)";
  if (!party.workload.name.empty()) return event::as_text(party.workload.name);
  return party.workload.cgroup_id.empty() ? ""
                                          : "cgroup:" + event::as_text(party.workload.cgroup_id);
}

bool is_placeholder(std::string_view cell) {
  return cell.starts_with('(') && cell.ends_with(')');
}

std::string_view function_of(std::string_view frame) {
  return frame.substr(0, frame.find("+0x"));
}

}  // namespace lockblame::view
