// The state of `top` that the user changes with the keyboard.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "output/view/analysis_names.h"

namespace lockblame::view {

// Keys that are not characters have values above the last Unicode code point.
enum Keystroke : char32_t {
  kTab = '\t',
  kEnter = '\n',
  kEscape = 0x1b,
  kBackspace = 0x7f,
  kUp = 0x110000,
  kDown,
  kLeft,
  kRight,
  kPageUp,
  kPageDown,
  kHome,
  kEnd,
};

struct Tab {
  std::string_view title;
  std::vector<Key> keys;
};

const std::array<Tab, 5>& tabs();

struct Controls {
  enum class Mode { kList, kTyping, kDetail, kHelp };

  Mode mode = Mode::kList;
  std::size_t tab = 0;
  Sort sort = Sort::kTotal;
  std::string filter;
  bool paused = false;
  bool quit = false;
  bool can_travel = false;  // true for saved events, where the user can move in time
  std::size_t cursor = 0;   // the selected entry, counting the stalls first and then the rows
  std::size_t scroll = 0;   // the first line shown of the detail or the help

  // Handles a key. This may move `cursor` and `scroll` past the end of the list. Top::draw() clamps
  // them, since only it knows how long the list is.
  void press(char32_t key, std::size_t page);
};

}  // namespace lockblame::view
