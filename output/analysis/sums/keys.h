// What rows can be grouped by.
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

// People read why a holder is unknown in its place. Programs rely on the cell staying the same.
enum class Wording { kStable, kPlain };

// As `--by` spells it.
std::string_view name_of(Key key);

const std::vector<std::string>& key_names();

// Takes one of key_names().
Key parse_key(std::string_view name);

// The value of one key. Its text is safe to write, and never empty.
struct Cell {
  std::string text;
  // Words in parentheses, such as "(unknown)" or "(kernel)", stand where there is no name. This
  // tells them from a workload that has chosen such a name.
  bool is_placeholder = false;

  auto operator<=>(const Cell&) const = default;
};

// Where and when a row is from.
struct Origin {
  std::string_view host;
  event::Time step_start;
  event::Time end;  // of its window
};

Cell cell(Key key, const event::Waiting& waiting, const Origin& origin = {},
          Wording wording = Wording::kStable);

// The same as its cell in a table.
Cell name_of(const event::Party& party);

// The other names by which `--holder` chooses this workload, such as those of its pod and its unit.
// Some of them may be empty.
std::vector<std::string> other_names_of(const event::Workload& holder);

// An incident as a wait whose holder is its culprit, so that it has cells and can be filtered.
event::Waiting waiting_of(const event::Incident& incident);

}  // namespace lockblame::analysis
