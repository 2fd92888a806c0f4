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

using Receiver = std::function<void(event::Event&&)>;

// Finds events in whatever a runtime, a shipper or a log store has put around them. One rule serves
// for all: an event may stand at any depth in other JSON, in a string of that, or behind the words
// that begin a line. Each function tells whether it found anything of ours, and throws
// std::invalid_argument at a limit or a newer schema.
class Unwrapper {
 public:
  static constexpr std::size_t kLongestLine = 1024UL * 1024;

  struct Counts {
    std::uint64_t events = 0;
    std::uint64_t damaged = 0;
    std::uint64_t elided = 0;  // journal entries whose long fields `journalctl` left out
    std::string bad_field;     // of the first damaged event that has one
  };

  explicit Unwrapper(Receiver receiver) : receiver_(std::move(receiver)) {}

  bool search(const boost::json::value& value, int depth = 0);
  // Empty unless the whole text is JSON.
  std::optional<bool> search_json(std::string_view text, int depth = 0);
  bool search_behind_words(std::string_view line, int depth = 0);

  // Pieces of lines that still lack their ends count as damaged.
  void finish();

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  bool search_line(std::string_view line, int depth);
  bool search_fields(const boost::json::object& record, int depth);
  bool join_piece(std::string_view stream, std::string_view piece, bool is_last, int depth);
  bool note_damage();

  Receiver receiver_;
  Counts counts_;
  std::map<std::string, std::string> pieces_;  // of each stream's unfinished line
};

[[noreturn]] void refuse_long_line();

}  // namespace lockblame::agent
