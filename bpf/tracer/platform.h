#pragma once

#include <string>
#include <string_view>

namespace lockblame::bpf {

// Returns the advice for a failed check that is specific to this platform, such as Talos. `version`
// is the text of /proc/version, which identifies the platform. Returns `otherwise` if there is no
// specific advice.
std::string fix_on_platform(std::string_view check, std::string_view version,
                            std::string_view otherwise);

}  // namespace lockblame::bpf
