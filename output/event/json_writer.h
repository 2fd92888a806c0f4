#pragma once

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <ranges>
#include <string_view>

#include "output/event/layout.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::event {

// Limits on the length of each string, list and stack, used to truncate a large event.
struct Allowance {
  static constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

  std::size_t text_bytes = kAll;
  std::size_t items = kAll;  // the most entries in a map of labels, or in any list but a stack
  std::size_t frames = kAll;
};

// Fills a JSON object from a struct. Pass it as `io` to the layout() functions in layout.h.
class JsonWriter {
 public:
  using Json = nlohmann::ordered_json;

  JsonWriter(Json& object, const Allowance& allowance) : object_(object), allowance_(allowance) {}

  template <class Value>
  void optional(std::string_view path, const Value& value) {
    if (value != Value{}) always(path, value);
  }

  void always(std::string_view path, const auto& value) { put(path, encode(value)); }
  void essential(std::string_view path, const auto& value) { always(path, value); }

  void either(std::string_view path, bool flag, const char* unset, const char* set) {
    put(path, flag ? set : unset);
  }

  void stack(std::string_view path, const std::vector<std::string>& frames) {
    if (!frames.empty() && allowance_.frames > 0) put(path, first(frames, allowance_.frames));
  }

 private:
  void put(std::string_view path, Json value) {
    if (value.is_null()) return;
    Json* at = &object_;
    for (const auto key : std::views::split(path, '.')) {
      at = &(*at)[std::string(key.begin(), key.end())];
    }
    *at = std::move(value);
  }

  [[nodiscard]] std::string text(std::string_view bytes) const {
    return shorten(as_text(bytes), allowance_.text_bytes);
  }

  [[nodiscard]] Json first(const std::vector<std::string>& list, std::size_t most) const {
    Json array = Json::array();
    for (std::size_t i = 0; i < std::min(list.size(), most); ++i) array.push_back(text(list[i]));
    return array;
  }

  static Json encode(Nanos duration) { return duration.count(); }
  static Json encode(Time time) { return format_time(time); }
  [[nodiscard]] Json encode(const std::string& bytes) const { return text(bytes); }

  [[nodiscard]] Json encode(const std::vector<std::string>& list) const {
    return first(list, allowance_.items);
  }

  [[nodiscard]] Json encode(const std::vector<Party>& parties) const {
    Json array = Json::array();
    for (const Party& party :
         parties | std::views::take(std::min(parties.size(), allowance_.items)))
      array.push_back(encode(party));
    return array;
  }

  // Dots in a label's name become underscores, because Elasticsearch reads a dot in a key as
  // nesting. A label with an empty name is left out, because Elasticsearch refuses it.
  [[nodiscard]] Json encode(const std::map<std::string, std::string>& labels) const {
    Json object;
    for (const auto& [name, value] : labels) {
      std::string key = text(name);
      std::ranges::replace(key, '.', '_');
      if (!key.empty() && object.size() < allowance_.items) object[key] = text(value);
    }
    return object;
  }

  template <class Value>
  [[nodiscard]] Json encode(const std::optional<Value>& value) const {
    return encode(*value);
  }

  template <class Value>
  [[nodiscard]] Json encode(const Value& value) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return word(value);
    } else {
      Json object;
      JsonWriter inner(object, allowance_);
      layout(inner, value);
      return object;
    }
  }

  Json& object_;
  Allowance allowance_;
};

}  // namespace lockblame::event
