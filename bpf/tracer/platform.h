#pragma once

#include <string>
#include <string_view>

namespace lockblame::bpf {

// How a check's limit is mended on the platform that this text of /proc/version shows, or
// `otherwise`.
std::string fix_on_platform(std::string_view check, std::string_view version,
                            std::string_view otherwise);

}  // namespace lockblame::bpf
