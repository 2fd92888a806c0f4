// The bars at the top and bottom of the screen in `lockblame top`.
#pragma once

#include "output/view/top/top.h"

namespace lockblame::view {

Line title_bar(const Recent& recent, const EventSource& link, bool paused, std::size_t width);
Line tab_bar(const Controls& controls, std::size_t width);
Line key_bar(const Controls& controls, std::size_t width);

}  // namespace lockblame::view
