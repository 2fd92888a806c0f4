// Output to the terminal, for the interactive commands such as `report` and `explain`.
#pragma once

#include <string_view>

#include "output/view/terminal/line.h"

namespace lockblame::agent {

// The width of standard output and whether to use colour. Respects COLUMNS and NO_COLOR.
view::Terminal output_terminal();

// Throws std::system_error if the text cannot be written in full.
void write_output(std::string_view text);

// Writes `text` as one line on standard error.
void remark(std::string_view text);

}  // namespace lockblame::agent
