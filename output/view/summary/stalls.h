#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "output/view/summary/stall_joiner.h"

namespace lockblame::view {

// A stall or a hang in few bytes. Its names are safe as text, and empty where there is nobody.
struct StallLine {
  event::Time start;
  event::Nanos duration{};
  std::uint32_t waiters = 0;
  bool hang = false;
  bool ongoing = false;
  bool deadlock = false;
  std::string host;
  std::string waiter;
  std::string what;
  std::string holder;
  std::string root_cause;
  std::string suspect;
  std::string message;
};

// Counts the stalls, and keeps the longest.
class Stalls {
 public:
  static constexpr std::size_t kKept = 200;

  void add(const event::Event& event, const event::Stall& stall);

  [[nodiscard]] std::uint64_t count() const { return joiner_.count(); }

  // At most kKept, longest first, and then the longest deadlocks that are not among those.
  [[nodiscard]] std::vector<const StallRecord*> longest() const;

  // From now on it keeps a line for each, however many there are.
  void list_all() { lines_.emplace(); }
  [[nodiscard]] std::vector<StallLine> all() const;

 private:
  void keep(StallRecord&& record);

  StallJoiner joiner_;
  std::multimap<event::Nanos, StallRecord> closed_;
  std::multimap<event::Nanos, StallRecord> closed_deadlocks_;
  std::optional<std::vector<StallLine>> lines_;  // of the closed ones
};

}  // namespace lockblame::view
