#include "agent/input/event_lines.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "output/event/units.h"

namespace lockblame::agent {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Removes a UTF-8 byte order mark, and refuses UTF-16. Every line is checked, not only the first,
// because files get concatenated.
std::string_view without_mark(std::string_view line) {
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    throw std::invalid_argument(
        "the text is UTF-16, as PowerShell saves it: convert it with iconv -f UTF-16 -t UTF-8");
  }
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Recognises gzip, zstd and xz by their first bytes.
bool is_compressed(std::string_view line) {
  return line.starts_with("\x1f\x8b") || line.starts_with("\x28\xb5\x2f\xfd") ||
         line.starts_with(
             "\xfd"
             "7zXZ");
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace

EventLines::EventLines(std::string name, EventReceiver receiver, std::string unit)
    : name_(std::move(name)),
      unit_(std::move(unit)),
      unwrapper_(std::move(receiver)),
      document_([this](const boost::json::value& record, bool is_last) {
        document_has_events_ |= unwrapper_.search(record);
        note_result(!is_last || std::exchange(document_has_events_, false), document_line_);
      }) {}

void EventLines::naming_the_line(const auto& work) {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}, {} {}: {}", name_, unit_, line_, error.what()));
  }
}

void EventLines::feed(std::string_view bytes) {
  naming_the_line([&] {
    while (!bytes.empty()) {
      const std::size_t room = Unwrapper::kLongestLine + 2 - unfinished_.size();
      const std::string_view part = bytes.substr(0, std::min(bytes.find('\n'), room - 1) + 1);
      bytes.remove_prefix(part.size());
      unfinished_ += part;
      if (!is_line_long_ && is_compressed(unfinished_)) {
        unfinished_.clear();
        throw CompressedAfterText();
      }
      const bool ends_line = part.ends_with('\n');
      if (!ends_line && part.size() < room) return;
      ends_line && !is_line_long_ ? take_line(unfinished_) : take_part_of_long_line();
      unfinished_.clear();
      is_line_long_ = !ends_line;
      if (ends_line) ++line_;
    }
  });
}

// A JSON array or a log store's search result can be one line of any length. Such a line is
// accepted as long as each piece of 1 MiB yields at least one event.
void EventLines::take_part_of_long_line() {
  const std::uint64_t before = events();
  if (!document_.is_open()) document_line_ = line_;
  const bool is_json = document_.feed(without_mark(unfinished_));
  if (unfinished_.size() > Unwrapper::kLongestLine && (!is_json || events() == before))
    refuse_long_line();
  if (!is_json) note_result(false, line_);
}

void EventLines::take_record(std::string_view text) {
  naming_the_line([&] {
    if (text.size() > Unwrapper::kLongestLine) refuse_long_line();
    if (!text.empty()) note_result(unwrapper_.search_json(text).value_or(false), line_);
  });
  ++line_;
}

// A JSON document can span several lines. Feeds a line to the one that is being parsed, and returns
// whether the line was dealt with. A line that is a complete JSON object is searched for events by
// itself, so that a document that was cut off cannot swallow the events on the lines after it.
bool EventLines::continue_document(std::string_view line) {
  const auto found = line.starts_with('{') ? unwrapper_.search_json(line) : std::nullopt;
  if (found) note_result(*found, line_);
  if (document_.feed(found ? "{}" : line)) {
    if (document_.held() > Unwrapper::kLongestLine) refuse_long_line();
    document_has_events_ |= found.value_or(false) && document_.is_open();
    return true;
  }
  document_has_events_ = false;
  note_result(false, document_line_);
  return found.has_value();
}

void EventLines::take_line(std::string_view line) {
  line = without_mark(line);
  if (is_blank(line) || (document_.is_open() && continue_document(line))) return;
  if (const auto found = unwrapper_.search_json(line)) return note_result(*found, line_);
  const std::uint64_t before = events();
  document_line_ = line_;
  if (document_.feed(line)) return;
  document_has_events_ = false;
  if (line.ends_with('\n')) line.remove_suffix(1);
  note_result(events() == before && unwrapper_.search_behind_words(line), line_);
}

void EventLines::note_result(bool found, std::uint64_t line) {
  const Unwrapper::Counts& counts = unwrapper_.counts();
  const std::uint64_t damaged = counts.damaged - std::exchange(damage_noted_, counts.damaged);
  if (found && damaged == 0) return;
  if (skipped_ == 0) {
    first_skipped_ = line;
    first_bad_field_ = counts.bad_field;
  }
  skipped_ += std::max<std::uint64_t>(damaged, 1);
}

InputAccount EventLines::finish() {
  if (!unfinished_.empty()) feed("\n");
  if (document_.is_open()) note_result(false, document_line_);
  unwrapper_.finish();
  note_result(true, line_ - 1);
  InputAccount account{name_, events()};
  if (skipped_ > 0) {
    account.complaints.push_back(fmt::format("{}: skipped {} without a whole event, {}{} {}", name_,
                                             event::format_count(skipped_, unit_),
                                             skipped_ > 1 ? "the first being " : "", unit_,
                                             first_skipped_));
  }
  if (!first_bad_field_.empty()) {
    account.complaints.back() +=
        fmt::format(", whose '{}' does not follow the schema", first_bad_field_);
  }
  if (const std::uint64_t elided = unwrapper_.counts().elided; elided > 0) {
    account.complaints.push_back(fmt::format("{}: journalctl left out {} over 4 KB: give it --all",
                                             name_, event::format_count(elided, "event")));
  }
  return account;
}

}  // namespace lockblame::agent
