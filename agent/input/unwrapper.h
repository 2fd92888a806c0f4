#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "output/event/event.h"

namespace lockblame::agent {

using EventReceiver = std::function<void(event::Event&&)>;

// Finds events inside whatever a container runtime, a log shipper or a log store has wrapped them
// in. The same rule covers all of them: an event may be nested at any depth in other JSON, be
// encoded in a JSON string, or follow a prefix of plain text on its line. Each search function
// returns whether it found anything of lockblame's, even a damaged event. It throws
// std::invalid_argument if a limit is exceeded or an event has a newer schema.
class Unwrapper {
 public:
  static constexpr std::size_t kLongestLine = 1024UL * 1024;

  struct Counts {
    std::uint64_t events = 0;
    std::uint64_t damaged = 0;
    std::uint64_t elided = 0;  // journal entries whose long fields `journalctl` left out
    std::string bad_field;     // the first field that was found not to follow the schema
  };

  explicit Unwrapper(EventReceiver receiver) : receiver_(std::move(receiver)) {}

  bool search(const boost::json::value& value, int depth = 0);
  // Returns nullopt unless the whole text is valid JSON.
  std::optional<bool> search_json(std::string_view text, int depth = 0);
  bool search_behind_words(std::string_view line, int depth = 0);

  // Call this at the end of the input. Each split line whose last piece never came counts as
  // damaged.
  void finish();

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  bool search_line(std::string_view line, int depth);
  bool search_fields(const boost::json::object& record, int depth);
  bool join_piece(std::string_view stream, std::string_view piece, bool is_last, int depth);
  bool note_damage();

  EventReceiver receiver_;
  Counts counts_;
  // The pieces so far of a line that a container runtime has split, for "stdout" and for "stderr".
  std::map<std::string, std::string> pieces_;
};

[[noreturn]] void refuse_long_line();

}  // namespace lockblame::agent
