#pragma once

#include <string>
#include <string_view>

namespace lockblame::event {

std::string gzipped(std::string_view bytes);

}  // namespace lockblame::event
