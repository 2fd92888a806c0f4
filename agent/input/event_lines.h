#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "agent/input/json_records.h"
#include "agent/input/unwrapper.h"

namespace lockblame::agent {

// The outcome of reading one input, such as a file.
struct InputAccount {
  std::string name;
  std::uint64_t events = 0;
  std::vector<std::string> complaints;  // what was skipped, in sentences
  std::string failure;                  // why reading stopped early; empty if it did not
};

// Thrown when compressed data follows plain text, as in the output of `cat new.jsonl old.gz`.
struct CompressedAfterText : std::runtime_error {
  CompressedAfterText()
      : std::runtime_error("compressed data follows its text: give each file by its name") {}
};

// Turns the bytes of one input into events, and counts the lines that hold none.
class EventLines {
 public:
  // `unit` is the word that messages use for a line, such as "record" for the journal.
  EventLines(std::string name, EventReceiver receiver, std::string unit = "line");

  // These functions throw std::invalid_argument, with the line's number, if a line exceeds a limit
  // or has a newer schema. feed() can also throw CompressedAfterText, after which finish() may
  // still be called.
  void feed(std::string_view bytes);
  // Searches one complete record, such as a journal entry. Unlike a line, it is never joined to the
  // next.
  void take_record(std::string_view text);
  InputAccount finish();

  [[nodiscard]] std::uint64_t events() const { return unwrapper_.counts().events; }

 private:
  void naming_the_line(const auto& work);
  void take_line(std::string_view line);
  void take_part_of_long_line();
  bool continue_document(std::string_view line);
  void note_result(bool found, std::uint64_t line);

  std::string name_;
  std::string unit_;
  Unwrapper unwrapper_;
  JsonRecords document_;  // parses JSON that spans several lines, or one very long line
  std::uint64_t document_line_ = 0;
  bool document_has_events_ = false;
  std::string unfinished_;
  bool is_line_long_ = false;
  std::uint64_t line_ = 1;
  std::uint64_t damage_noted_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t first_skipped_ = 0;
  std::string first_bad_field_;
};

}  // namespace lockblame::agent
