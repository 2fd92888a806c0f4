// The columns by which a report can group waits, as with `--by waiter,lock`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/event/event.h"

namespace lockblame::analysis {

enum class Key {
  kWaiter,
  kHolder,
  kLock,
  kKind,
  kInstance,
  kAddress,
  kCaller,
  kSyscall,
  kThread,
  kCgroup,
  kHolderCaller,
  kHolderThread,
  kRelation,
  kHost,
  kReason,
  kCause,
  kTime,
  kOwner,
  kHolderOwner,
  kStack,  // frames from the outermost, joined by semicolons
  kHolderStack,
};

inline std::vector<Key> default_keys() {
  return {Key::kWaiter, Key::kLock, Key::kHolder};
}

// How to word the cell of an unknown holder. kPlain is for people, and gives the reason, as in
// "(held by readers)". kStable is for programs, and leaves the reason out.
enum class Wording { kStable, kPlain };

// The key's name as the option `--by` spells it.
std::string_view name_of(Key key);

const std::vector<std::string>& key_names();

// Takes one of key_names().
Key parse_key(std::string_view name);

// The value of one Key for one line of a table, such as the waiter's name. Its text is escaped with
// as_text(), and is never empty.
struct Cell {
  std::string text;
  // True for words such as "(unknown)" or "(kernel)", which stand where there is no name. The flag
  // tells them apart from a workload that has chosen such a name.
  bool is_placeholder = false;

  auto operator<=>(const Cell&) const = default;
};

// The host and time of an event, which cell() needs for Key::kHost and Key::kTime.
struct Origin {
  std::string_view host;
  event::Time step_start;
  event::Time end;  // the end of the event's reporting window
};

Cell cell(Key key, const event::Waiting& waiting, const Origin& origin = {},
          Wording wording = Wording::kStable);

// The party's name as a table shows it.
Cell name_of(const event::Party& party);

// The other names by which the filter `--holder` matches this workload, such as those of its pod
// and its unit. Some of them may be empty.
std::vector<std::string> other_names_of(const event::Workload& holder);

// Turns an incident into a wait whose holder is the culprit, so that cell() and the filters work on
// incidents too.
event::Waiting waiting_of(const event::Incident& incident);

}  // namespace lockblame::analysis
