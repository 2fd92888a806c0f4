#include "agent/options/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace lockblame::agent {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char c : from) {
    auto diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(c) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      const auto best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

std::string nearest(std::string_view typed, const std::vector<std::string>& words) {
  return std::ranges::min(words, {}, [&](const auto& word) { return edit_distance(typed, word); });
}

}  // namespace lockblame::agent
