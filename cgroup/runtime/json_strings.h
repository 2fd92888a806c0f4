#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace lockblame::cgroup {

// The keys that lead to a value. An array's are its indexes.
using Keys = std::span<const std::string>;

// Shows each string of a JSON text to `visit` and keeps none, since most of a runtime's file is
// not ours to hold. False if the text turns out malformed, cut short or too deeply nested.
bool visit_strings(std::string_view json,
                   const std::function<void(Keys, std::string_view value)>& visit);

inline bool is(Keys keys, std::initializer_list<std::string_view> wanted) {
  return std::ranges::equal(keys, wanted);
}

// Whether the keys lead to a member of the object at `parent`.
inline bool is_in(Keys keys, std::initializer_list<std::string_view> parent) {
  return !keys.empty() && is(keys.first(keys.size() - 1), parent);
}

}  // namespace lockblame::cgroup
