#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

using Receiver = std::function<void(event::Event&&)>;

// Turns the bytes of one input into events, and counts the lines that hold none.
class EventLines {
 public:
  static constexpr std::size_t kLongestLine = 1024UL * 1024;

  // `unit` is what messages call a line.
  EventLines(std::string name, Receiver receiver, std::string unit = "line");

  // These throw std::invalid_argument, naming the line, for one past a limit or of a newer schema.
  void feed(std::string_view bytes);
  void take_line(std::string_view line);
  void finish();  // for a last line without its newline

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t events() const { return events_; }

  // What was skipped, in sentences.
  [[nodiscard]] std::vector<std::string> complaints() const;

 private:
  [[noreturn]] void refuse(std::uint64_t line, std::string_view why) const;

  std::string name_;
  Receiver receiver_;
  std::string unit_;
  std::string unfinished_;
  std::uint64_t lines_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t foreign_ = 0;
  std::uint64_t first_foreign_ = 0;
  std::string first_bad_field_;
  std::uint64_t elided_ = 0;
};

}  // namespace lockblame::agent
