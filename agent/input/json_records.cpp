#include "agent/input/json_records.h"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

namespace lockblame::agent {

namespace json = boost::json;

// The handler for Boost.JSON's streaming parser, which calls it for each token.
struct RecordBuilder {
  using Text = json::string_view;

  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  struct OpenContainer {
    json::value container;
    std::string key;  // of the value that comes next
  };

  explicit RecordBuilder(JsonRecords::RecordReceiver to) : receiver(std::move(to)) {}

  bool add(json::value value) {
    if (open.empty() || (open.back().container.is_array() && value.is_structured())) {
      held = 0;
      receiver(value, open.empty());
    } else if (auto* array = open.back().container.if_array()) {
      array->push_back(std::move(value));
    } else {
      open.back().container.get_object()[open.back().key] = std::move(value);
    }
    return true;
  }

  bool begin(json::value container) {
    open.push_back({std::move(container)});
    return true;
  }

  bool end() {
    json::value whole = std::move(open.back().container);
    open.pop_back();
    return add(std::move(whole));
  }

  bool extend(Text part) {
    text += part;
    return true;
  }

  bool on_object_begin(json::error_code&) { return begin(json::object()); }
  bool on_array_begin(json::error_code&) { return begin(json::array()); }
  bool on_object_end(std::size_t, json::error_code&) { return end(); }
  bool on_array_end(std::size_t, json::error_code&) { return end(); }
  bool on_key_part(Text part, std::size_t, json::error_code&) { return extend(part); }
  bool on_string_part(Text part, std::size_t, json::error_code&) { return extend(part); }
  bool on_key(Text part, std::size_t, json::error_code&) {
    open.back().key = std::exchange(text, {}).append(part);
    return true;
  }
  bool on_string(Text part, std::size_t, json::error_code&) {
    return add(json::string(std::exchange(text, {}).append(part)));
  }
  bool on_int64(std::int64_t number, Text, json::error_code&) { return add(number); }
  bool on_uint64(std::uint64_t number, Text, json::error_code&) { return add(number); }
  bool on_double(double number, Text, json::error_code&) { return add(number); }
  bool on_bool(bool flag, json::error_code&) { return add(flag); }
  bool on_null(json::error_code&) { return add(nullptr); }
  static bool on_document_begin(json::error_code&) { return true; }
  static bool on_document_end(json::error_code&) { return true; }
  static bool on_number_part(Text, json::error_code&) { return true; }
  static bool on_comment_part(Text, json::error_code&) { return true; }
  static bool on_comment(Text, json::error_code&) { return true; }

  JsonRecords::RecordReceiver receiver;
  std::vector<OpenContainer> open;
  std::string text;
  std::size_t held = 0;
};

json::parse_options lenient_json() {
  json::parse_options options;
  options.max_depth = kMaxNesting;
  options.allow_invalid_utf8 = true;
  return options;
}

void refuse_deep_nesting(json::error_code error) {
  if (error != json::error::too_deep) return;
  throw std::invalid_argument(fmt::format("JSON is nested more than {} deep", kMaxNesting));
}

struct JsonRecords::Parser : json::basic_parser<RecordBuilder> {
  using basic_parser::basic_parser;
};

JsonRecords::JsonRecords(RecordReceiver receiver)
    : parser_(std::make_unique<Parser>(lenient_json(), std::move(receiver))) {}

JsonRecords::~JsonRecords() = default;

bool JsonRecords::feed(std::string_view text) {
  RecordBuilder& builder = parser_->handler();
  builder.held += text.size();
  json::error_code error;
  while (!error) {
    if (!is_open()) {
      text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
      if (text.empty()) return true;
      if (!text.starts_with('{') && !text.starts_with('[')) return false;
      parser_->reset();
    }
    text.remove_prefix(parser_->write_some(true, text.data(), text.size(), error));
    if (!error && is_open()) return true;
  }
  refuse_deep_nesting(error);
  builder.open.clear();
  builder.text.clear();
  return false;
}

bool JsonRecords::is_open() const {
  return !parser_->handler().open.empty();
}

std::size_t JsonRecords::held() const {
  return is_open() ? parser_->handler().held : 0;
}

}  // namespace lockblame::agent
