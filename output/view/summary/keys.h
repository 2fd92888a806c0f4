// What rows can be grouped by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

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

// People read why a holder is unknown in its place. Programs rely on the cell staying the same.
enum class Wording { kStable, kPlain };

inline constexpr std::string_view kUnknown = "(unknown)";
inline constexpr std::string_view kFolded = "(folded)";

// As `--by` spells it.
std::string_view name_of(Key key);

const std::vector<std::string>& key_names();

// Takes one of key_names().
Key parse_key(std::string_view name);

// Where and when a row is from.
struct Origin {
  std::string_view host;
  event::Time step_start;
  event::Time end;  // of its window
};

// Safe as text. The kernel and interrupts are words in parentheses.
std::string workload_name(const event::Party& party);

// Safe as text and never empty: what is not known is a word in parentheses.
std::string cell(Key key, const event::Contention& row, const Origin& origin = {},
                 Wording wording = Wording::kStable);

bool is_placeholder(std::string_view cell);

// A frame without its offset.
std::string_view function_of(std::string_view frame);

}  // namespace lockblame::view
