#include "agent/source/event_lines.h"

#include <fmt/format.h>

#include <stdexcept>

#include "output/event/parse.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t\r") == std::string_view::npos;
}

}  // namespace

EventLines::EventLines(std::string name, Receiver receiver, std::string unit)
    : name_(std::move(name)), receiver_(std::move(receiver)), unit_(std::move(unit)) {}

void EventLines::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    unfinished_ += bytes.substr(0, end);
    if (unfinished_.size() > kLongestLine) refuse(lines_ + 1, "longer than the limit of 1 MiB");
    if (end == std::string_view::npos) return;
    finish();
    bytes.remove_prefix(end + 1);
  }
}

void EventLines::finish() {
  take_line(unfinished_);
  unfinished_.clear();
}

void EventLines::take_line(std::string_view line) {
  ++lines_;
  // On any line, since files get concatenated.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (is_blank(line)) return;
  try {
    auto result = event::from_json(line);
    if (auto* event = std::get_if<event::Event>(&result)) {
      ++events_;
      receiver_(std::move(*event));
    } else if (std::get<event::Skip>(result).elided) {
      ++elided_;
    } else if (foreign_++ == 0) {
      first_foreign_ = lines_;
      first_bad_field_ = std::get<event::Skip>(result).bad_field;
    }
  } catch (const std::invalid_argument& error) {
    refuse(lines_, error.what());
  }
}

std::vector<std::string> EventLines::complaints() const {
  std::vector<std::string> sentences;
  if (foreign_ > 0) {
    sentences.push_back(fmt::format("{}: skipped {} without a whole event, {}{} {}", name_,
                                    event::format_count(foreign_, unit_),
                                    foreign_ > 1 ? "the first being " : "", unit_, first_foreign_));
  }
  if (!first_bad_field_.empty()) {
    sentences.back() += fmt::format(", whose '{}' does not follow the schema", first_bad_field_);
  }
  if (elided_ > 0) {
    sentences.push_back(fmt::format("{}: journalctl left out {} over 4 KB: give it --all", name_,
                                    event::format_count(elided_, "event")));
  }
  return sentences;
}

void EventLines::refuse(std::uint64_t line, std::string_view why) const {
  throw std::invalid_argument(fmt::format("{}, {} {}: {}", name_, unit_, line, why));
}

}  // namespace lockblame::agent
