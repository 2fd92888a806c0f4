#include "agent/options/nearest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <utility>

namespace lockblame::agent {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  std::array<std::vector<std::size_t>, 3> rows;  // the current row, and the two before it
  rows.fill(std::vector<std::size_t>(to.size() + 1));
  auto& [row, last, before_last] = rows;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    std::ranges::rotate(rows, rows.end() - 1);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

std::string nearest(std::string_view typed, const std::vector<std::string>& words) {
  return std::ranges::min(words, {}, [&](const auto& word) { return edit_distance(typed, word); });
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& words,
                       std::string_view otherwise, std::string_view quote) {
  const std::string_view bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  const auto holder = std::ranges::find_if(words, [&](const std::string& word) {
    return bare.size() > 2 && word.find(bare) != word.npos;
  });
  std::string word = nearest(typed, words);
  const bool is_a_slip =
      bare.size() > 2 && edit_distance(typed, word) <= std::max<std::size_t>(bare.size() / 3, 2);
  if (!is_a_slip && holder == words.end()) return fmt::format("; {}", otherwise);
  return fmt::format("; the nearest is {0}{1}{0}", quote, is_a_slip ? word : *holder);
}

std::vector<std::string> nearest_options(const std::vector<std::string>& typed,
                                         const std::set<std::string>& known) {
  const auto split = [](std::string_view text) {
    const std::size_t space = text.find(' ');
    return std::pair(text.substr(0, space), text.substr(space + 1));
  };
  std::vector<std::string> found;
  for (const std::string& each : typed) {
    const auto wanted = split(each);
    const bool excludes = each.starts_with("--exclude-");
    const auto best = std::ranges::min_element(known, {}, [&](const std::string& other) {
      const auto [option, value] = split(other);
      const bool is_same_option = wanted.first.ends_with(option.substr(1));
      const std::size_t cut = value.starts_with(wanted.second) ? 1 : SIZE_MAX;
      return std::min(edit_distance(wanted.second, value), cut) + (is_same_option ? 0 : 2);
    });
    if (best != known.end()) found.push_back(excludes ? "--exclude" + best->substr(1) : *best);
  }
  return found;
}

}  // namespace lockblame::agent
