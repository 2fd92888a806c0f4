#pragma once

#include <boost/json/value.hpp>
#include <string_view>
#include <utility>

#include "output/event/layout.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::event {

// Fills a struct from a JSON object. Pass it as `io` to the layout() functions in layout.h.
class JsonReader {
 public:
  using ParsedJson = boost::json::value;

  explicit JsonReader(const ParsedJson& object) : object_(object) {}

  // The path of the last field that had the wrong type or range, or was required by essential() but
  // absent. It is empty if all fields were good.
  [[nodiscard]] std::string_view fault() const { return fault_; }

  void optional(std::string_view path, auto& value) {
    const ParsedJson* json = find(path);
    if (json != nullptr && !decode(*json, value)) fault_ = path;
  }

  void essential(std::string_view path, auto& value) {
    const ParsedJson* json = find(path);
    if (json == nullptr || !decode(*json, value)) fault_ = path;
  }

  void always(std::string_view path, auto& value) { optional(path, value); }
  void stack(std::string_view path, std::vector<std::string>& frames) { optional(path, frames); }

  void either(std::string_view path, bool& flag, const char* /*unset*/, const char* set) {
    std::string given;
    optional(path, given);
    flag = given == set;
  }

  [[nodiscard]] bool has(std::string_view path) const { return find(path) != nullptr; }

 private:
  // Finds the field at a dotted path such as "wait.count". An event's objects are small, so
  // comparing each key with the start of the path is faster than splitting the path or hashing.
  static const ParsedJson* find_in(const ParsedJson& json, std::string_view path) {
    if (!json.is_object()) return nullptr;
    for (const auto& field : json.get_object()) {
      const std::string_view key = field.key();
      if (key.size() > path.size() || *field.key_c_str() != path[0]) continue;
      const bool is_last = key.size() == path.size();
      if ((!is_last && path[key.size()] != '.') || !path.starts_with(key)) continue;
      return is_last ? &field.value() : find_in(field.value(), path.substr(key.size() + 1));
    }
    return nullptr;
  }

  // Treats null as an absent field, because log stores and jq write null for a field that is
  // absent.
  [[nodiscard]] const ParsedJson* find(std::string_view path) const {
    const ParsedJson* found = find_in(object_, path);
    return found != nullptr && found->is_null() ? nullptr : found;
  }

  static bool decode(const ParsedJson& json, bool& flag) {
    flag = json.is_bool() && json.get_bool();
    return json.is_bool();
  }

  static bool decode(const ParsedJson& json, std::string& text) {
    if (json.is_string()) text = as_text(json.get_string());
    return json.is_string();
  }

  static bool decode(const ParsedJson& json, Nanos& duration) {
    Nanos::rep count = 0;
    const bool valid = decode(json, count);
    duration = Nanos(count);
    return valid && count >= 0;
  }

  // Accepts only times from 1970 on that fit a 64-bit count of nanoseconds, so that the difference
  // between two times cannot overflow.
  static bool decode(const ParsedJson& json, Time& time) {
    constexpr Time kLatest(std::chrono::floor<Time::duration>(Nanos::max()));
    const auto parsed = json.is_string() ? parse_time(json.get_string()) : std::nullopt;
    time = parsed.value_or(Time{});
    return parsed && time >= Time{} && time <= kLatest;
  }

  // An unknown word may be a cause from a later release, so it is read as `other` and not as
  // absent.
  static bool decode(const ParsedJson& json, CauseKind& kind) {
    if (json.is_string()) kind = from_word<CauseKind>(json.get_string());
    if (kind == CauseKind::kNone) kind = CauseKind::kOther;
    return json.is_string();
  }

  template <class Item>
  static bool decode(const ParsedJson& json, std::vector<Item>& list) {
    if (!json.is_array()) return false;
    list.reserve(json.get_array().size());
    for (const ParsedJson& item : json.get_array()) {
      if (!decode(item, list.emplace_back())) return false;
    }
    return true;
  }

  static bool decode(const ParsedJson& json, std::map<std::string, std::string>& labels) {
    if (!json.is_object()) return false;
    for (const auto& label : json.get_object()) {
      if (!decode(label.value(), labels[as_text(label.key())])) return false;
    }
    return true;
  }

  template <class Value>
  static bool decode(const ParsedJson& json, std::optional<Value>& value) {
    return decode(json, value.emplace());
  }

  template <class Value>
  static bool decode(const ParsedJson& json, Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      boost::json::error_code error;
      value = json.to_number<Value>(error);
      return !error;
    } else if constexpr (std::is_enum_v<Value>) {
      if (json.is_string()) value = from_word<Value>(json.get_string());
      return json.is_string();
    } else {
      JsonReader inner(json);
      layout(inner, value);
      return json.is_object() && inner.fault().empty();
    }
  }

  const ParsedJson& object_;
  std::string_view fault_;
};

}  // namespace lockblame::event
