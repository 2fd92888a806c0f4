#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockblame::agent {

// How many characters must be added, removed, replaced or swapped to turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

// The word that `typed` was most likely meant to be. `words` must not be empty.
std::string nearest(std::string_view typed, const std::vector<std::string>& words);

// Returns a hint to append to an error message, such as "; the nearest is run". If no word is
// similar to `typed`, the hint is "; " followed by `otherwise`.
std::string suggestion(std::string_view typed, const std::vector<std::string>& words,
                       std::string_view otherwise, std::string_view quote = "");

// Returns the closest entry of `known` for each entry of `typed`. An entry is an option with its
// value, as in "--container web". An entry with the same option is preferred, but one with another
// option wins if its value is clearly closer.
std::vector<std::string> nearest_options(const std::vector<std::string>& typed,
                                         const std::set<std::string>& known);

}  // namespace lockblame::agent
