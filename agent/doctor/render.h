#pragma once

#include <string>

#include "agent/doctor/checks.h"
#include "output/view/terminal/line.h"

namespace lockblame::agent {

std::string to_text(const Examination& examination, const view::Terminal& terminal);
std::string to_json(const Examination& examination);

}  // namespace lockblame::agent
