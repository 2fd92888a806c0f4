// What the keys of `top` choose.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "output/view/analysis_names.h"

namespace lockblame::view {

// Keys that are not characters lie above Unicode.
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
  bool can_travel = false;  // through saved events
  std::size_t cursor = 0;   // among the stalls and then the rows
  std::size_t scroll = 0;   // in the detail or the help

  // The cursor and the scroll may pass their ends: only the screen knows where those are.
  void press(char32_t key, std::size_t page);
};

}  // namespace lockblame::view
