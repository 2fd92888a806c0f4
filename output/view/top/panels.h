// The screens of `top` that are read rather than ranked.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// A row or a stall, opened. It is a copy, so it holds still while it is read.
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

// The sides stand next to each other if there is room.
Lines detail_lines(const Detail& detail, std::size_t width);

Lines help_lines(std::size_t width);

}  // namespace lockblame::view
