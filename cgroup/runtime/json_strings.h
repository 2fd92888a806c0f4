#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace lockblame::cgroup {

// The keys that lead from the top of a JSON text to a value. In an array the key is the index, as
// in {"names", "0"}.
using Keys = std::span<const std::string>;

// Calls `visit` for each string value in a JSON text. It keeps none of them, since a runtime's file
// can hold secrets. It returns false if the text is malformed, cut short or too deeply nested, and
// `visit` may have been called by then.
bool visit_strings(std::string_view json,
                   const std::function<void(Keys, std::string_view value)>& visit);

inline bool is(Keys keys, std::initializer_list<std::string_view> wanted) {
  return std::ranges::equal(keys, wanted);
}

// Whether `keys` is `parent` plus one more key, that is, the value is directly inside `parent`.
inline bool is_in(Keys keys, std::initializer_list<std::string_view> parent) {
  return !keys.empty() && is(keys.first(keys.size() - 1), parent);
}

}  // namespace lockblame::cgroup
