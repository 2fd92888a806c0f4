// Small helpers for taking cgroup names apart.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

namespace lockblame::cgroup {

// Gives the part of `text` between `prefix` and `suffix`. Gives nothing if `text` does not start
// and end with them, or if that part is empty.
inline std::optional<std::string_view> between(std::string_view prefix, std::string_view text,
                                               std::string_view suffix = {}) {
  const std::size_t around = prefix.size() + suffix.size();
  if (text.size() <= around || !text.starts_with(prefix) || !text.ends_with(suffix)) return {};
  return text.substr(prefix.size(), text.size() - around);
}

inline bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

inline bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && std::ranges::all_of(text, [](char c) {
           return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
         });
}

inline bool is_container_id(std::string_view text) {
  return is_hex(text, 64);
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

inline bool is_uuid(std::string_view text) {
  if (text.size() != 36) return false;
  const auto parts = split(text, '-');
  return parts.size() == 5 && is_hex(parts[0], 8) && is_hex(parts[1], 4) && is_hex(parts[2], 4) &&
         is_hex(parts[3], 4) && is_hex(parts[4], 12);
}

}  // namespace lockblame::cgroup
