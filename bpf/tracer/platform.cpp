#include "bpf/tracer/platform.h"

#include <array>

namespace lockblame::bpf {
namespace {

struct PlatformFix {
  std::string_view mark;  // text in /proc/version that identifies the platform
  std::string_view check;
  std::string_view fix;
};

constexpr auto kPlatformFixes = std::to_array<PlatformFix>({
    {"-talos", "lockdown",
     "on Talos with Secure Boot, upgrade to 1.14, or build the image with lockdown=integrity"},
    {"-talos", "addresses", "on Talos, set machine.sysctls: {kernel.kptr_restrict: \"1\"}"},
    {"-talos", "data", "Talos's kernel lacks CONFIG_KALLSYMS_ALL; only a custom build has it"},
    {"-talos", "spinlocks",
     "Talos's kernel lacks CONFIG_PARAVIRT_SPINLOCKS; only bare metal or arm64 shows them"},
    {".azl", "spinlocks",
     "Azure Linux's kernel lacks CONFIG_PARAVIRT_SPINLOCKS; use an Ubuntu 24.04 or arm64 node "
     "pool"},
    {"Chromium OS", "data",
     "Container-Optimized OS lacks CONFIG_KALLSYMS_ALL; GKE's Ubuntu node image has it"},
    {".el8", "tracepoints", "upgrade to a current release of version 9"},
    {".el9", "tracepoints", "update to the current minor release, whose kernel has them"},
    {"-azure", "tracepoints", "on AKS, use a node pool of Ubuntu 24.04 or Azure Linux 3"},
    {"Ubuntu", "tracepoints", "on Ubuntu 22.04, install linux-generic-hwe-22.04"},
    {".amzn2.", "tracepoints", "use Amazon Linux 2023"},
});

}  // namespace

std::string fix_on_platform(std::string_view check, std::string_view version,
                            std::string_view otherwise) {
  for (const PlatformFix& each : kPlatformFixes) {
    if (each.check == check && version.find(each.mark) != version.npos)
      return std::string(each.fix);
  }
  return std::string(otherwise);
}

}  // namespace lockblame::bpf
