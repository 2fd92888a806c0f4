#pragma once

#include <string>
#include <string_view>

namespace lockblame::bpf {

// Returns advice on how to fix a failed host check (see host_check.h) on this particular platform,
// such as Talos. `version` is the text of /proc/version, which identifies the platform. Returns
// `otherwise` if there is no advice for this platform and check.
std::string fix_on_platform(std::string_view check, std::string_view version,
                            std::string_view otherwise);

}  // namespace lockblame::bpf
