// The screens of `top` other than the list: the details of one entry, and the help.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// The details of a row or a stall. They are a copy, so new events do not change them on screen.
struct Detail {
  struct Side {
    std::string role;
    Style style;
    std::optional<event::Party> party;
  };

  std::vector<std::string> sentences;
  std::vector<Side> sides;
};

Detail detail_of(const Sum& row);
Detail detail_of(const event::LongWait& stall);

// Lays out the waiter, the holder and any other party in adjacent columns, if there is room.
Lines detail_lines(const Detail& detail, std::size_t width);

Lines help_lines(std::size_t width);

}  // namespace lockblame::view
