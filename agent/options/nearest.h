#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockblame::agent {

// How many characters must be added, removed or replaced to turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

// The word that `typed` was most likely meant to be. There must be at least one.
std::string nearest(std::string_view typed, const std::vector<std::string>& words);

}  // namespace lockblame::agent
