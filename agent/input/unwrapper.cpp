#include "agent/input/unwrapper.h"

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <stdexcept>
#include <vector>

#include "agent/input/json_records.h"
#include "output/event/parse.h"

namespace lockblame::agent {
namespace {

namespace json = boost::json;

// These bound the work on a line, whatever it holds.
constexpr int kMostStringsInStrings = 4;
constexpr int kMostStartsTried = 16;

// Returns the text of a JSON string, or of an array of bytes, which is how journalctl prints a
// field that is not printable text. Empty for any other value.
std::string text_in(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  std::string bytes;
  if (!value.is_array()) return bytes;
  for (const json::value& byte : value.get_array()) {
    if (!byte.is_int64()) return "";
    bytes += static_cast<char>(byte.get_int64());
  }
  return bytes;
}

std::string text_at(const json::object& record, std::string_view key) {
  return record.contains(key) ? text_in(record.at(key)) : "";
}

bool is_stream(std::string_view name) {
  return name == "stdout" || name == "stderr";
}

bool is_elided(const json::object& entry) {
  if (!entry.contains("LOCKBLAME_TYPE")) return false;
  const json::value* field = entry.if_contains("LOCKBLAME_JSON");
  if (field == nullptr) field = entry.if_contains("MESSAGE");
  return field != nullptr && field->is_null();
}

bool has_an_events_start(std::string_view text) {
  return text.find(R"({"@timestamp")") != text.npos || text.find(R"("run_id")") != text.npos;
}

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find(' '));
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

}  // namespace

void refuse_long_line() {
  throw std::invalid_argument("longer than the limit of 1 MiB");
}

bool Unwrapper::note_damage() {
  ++counts_.damaged;
  return true;
}

bool Unwrapper::search(const json::value& value, int depth) {
  if (const std::string text = text_in(value); !text.empty()) return search_line(text, depth + 1);
  if (const auto* array = value.if_array())
    return std::ranges::count_if(*array, [&](auto& each) { return search(each, depth); }) > 0;
  if (!value.is_object()) return false;
  auto read = event::from_value(value);
  if (auto* event = std::get_if<event::Event>(&read)) {
    ++counts_.events;
    receiver_(std::move(*event));
    return true;
  }
  const auto& skip = std::get<event::Skip>(read);
  if (!skip.is_ours) return search_fields(value.get_object(), depth);
  if (counts_.bad_field.empty()) counts_.bad_field = skip.bad_field;
  return note_damage();
}

// Searches the fields of an object that is not itself an event, such as a log shipper's record. A
// workload could forge an event by giving a file a name that parses as one. That name appears in a
// real event, and the shipper may copy it into a field of its own. The field with the real event
// contains the name too, so it is longer. Strings are therefore tried longest first, and the search
// stops at the first that holds an event.
bool Unwrapper::search_fields(const json::object& record, int depth) {
  if (is_elided(record)) {
    ++counts_.elided;
    return true;
  }
  if (const std::string stream = text_at(record, "stream"); is_stream(stream)) {
    const std::string piece = text_at(record, "log");
    if (!piece.empty() && join_piece(stream, piece, piece.ends_with('\n'), depth)) return true;
  }
  std::vector<std::string> texts;
  bool found = false;
  for (const auto& field : record) {
    std::string text = text_in(field.value());
    if (text.empty()) found |= search(field.value(), depth);
    if (text.find('{') != text.npos) texts.push_back(std::move(text));
  }
  std::ranges::sort(texts, std::greater(), &std::string::size);
  return found ||
         std::ranges::any_of(texts, [&](auto& text) { return search_line(text, depth + 1); });
}

// A container runtime splits a long line into pieces, and this function joins them again. Some log
// shippers drop the flag that says which piece is the last, so a line also ends once it parses as
// JSON.
bool Unwrapper::join_piece(std::string_view stream, std::string_view piece, bool is_last,
                           int depth) {
  std::string& kept = pieces_[std::string(stream)];
  std::string line = std::exchange(kept, {});
  // A log can end or be rotated in the middle of a line. If a new event starts while earlier pieces
  // are waiting, those pieces count as damaged.
  if (!line.empty() && piece.starts_with(R"({"@timestamp")")) {
    note_damage();
    line.clear();
  }
  line += piece;
  if (line.size() > kLongestLine) refuse_long_line();
  if (line == "\n") return true;  // only the newline of a line that was already taken
  if (is_last || !line.starts_with('{')) return search_line(line, depth + 1);
  if (line.ends_with('}')) {
    if (const auto found = search_json(line, depth + 1)) return *found;
  }
  kept = std::move(line);
  return true;
}

std::optional<bool> Unwrapper::search_json(std::string_view text, int depth) {
  std::array<unsigned char, 16384> buffer;
  json::monotonic_resource arena(buffer.data(), buffer.size());
  json::error_code error;
  const json::value value = json::parse(text, error, &arena, lenient_json());
  if (depth == 0) refuse_deep_nesting(error);
  return error ? std::nullopt : std::optional(search(value, depth));
}

bool Unwrapper::search_line(std::string_view line, int depth) {
  if (depth > kMostStringsInStrings) return false;
  const auto found = search_json(line, depth);
  return found ? *found : search_behind_words(line, depth);
}

// Searches a line in which JSON follows plain text, such as a timestamp. The JSON must reach the
// end of the line. That way a file name that imitates an event is not read as one when a message
// quotes it.
bool Unwrapper::search_behind_words(std::string_view line, int depth) {
  // In the CRI log format of Kubernetes, a line starts with a time, the stream's name and a flag.
  // The runtime splits long lines, and the flag is F on the last piece and P on the earlier ones.
  std::string_view piece = line;
  take_word(piece);
  if (const std::string_view stream = take_word(piece); is_stream(stream)) {
    const std::string_view mark = take_word(piece);
    if (piece.ends_with('\r')) piece.remove_suffix(1);
    if (mark == "F" || mark == "P") return join_piece(stream, piece, mark == "F", depth);
  }
  std::size_t start = 0;
  for (int tries = 0; tries < kMostStartsTried; ++tries) {
    start = line.find_first_of("{[", start + 1);
    if (start == line.npos) break;
    if (!search_json(line.substr(start), depth).value_or(false)) continue;
    if (has_an_events_start(line.substr(0, start))) note_damage();
    return true;
  }
  return has_an_events_start(line) && note_damage();
}

void Unwrapper::finish() {
  for (const auto& [stream, line] : std::exchange(pieces_, {})) {
    if (!line.empty()) note_damage();
  }
}

}  // namespace lockblame::agent
