#include "bpf/tracer/host_check.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fmt/format.h>

#include "bpf/arch/arch.h"
#include "bpf/symbols/kallsyms.h"
#include "bpf/symbols/types.h"
#include "bpf/tracer/features.h"
#include "bpf/tracer/loader.h"
#include "bpf/tracer/platform.h"

namespace lockblame::bpf {
namespace {

using Severity = CheckResult::Severity;

std::string first_line(const char* path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::string fix_here(std::string_view check, std::string_view otherwise) {
  return fix_on_platform(check, first_line("/proc/version"), otherwise);
}

bool has_capability(unsigned capability) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability)) != 0;
}

// The bpf system call ignores capabilities that are held only inside a user namespace.
bool in_user_namespace() {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  std::uint64_t count = 0;
  return (std::ifstream("/proc/self/uid_map") >> inside >> outside >> count) && count != UINT32_MAX;
}

// An old version number is never fatal, because vendors backport: Red Hat's 5.14 has the locking
// code of a far newer kernel.
CheckResult check_kernel() {
  utsname system{};
  uname(&system);
  std::pair<int, int> version;
  char dot = 0;
  std::istringstream(system.release) >> version.first >> dot >> version.second;
  if (version >= std::pair(6, 1))
    return {"kernel", Severity::kOk, fmt::format("Linux {}", system.release)};
  return {"kernel", Severity::kLimited,
          fmt::format("Linux {} is older than any that was tested", system.release),
          "none is needed if the other checks pass; otherwise run Linux 6.1 or later"};
}

CheckResult check_tracepoints(const Types& types) {
  if (types.has_tracepoint("contention_begin")) {
    return {"tracepoints", Severity::kOk, "contention_begin and contention_end exist"};
  }
  return {"tracepoints", Severity::kFatal, "this kernel has no lock contention tracepoints",
          fix_here("tracepoints", "run Linux 6.1 or later, built with CONFIG_BPF_EVENTS=y")};
}

// Adds the checks "btf" and "tracepoints" to `findings`. Gives the kernel's types, or null if its
// BTF cannot be read.
std::shared_ptr<const Types> check_types(std::vector<CheckResult>& findings) {
  try {
    auto types = Types::load(kKernelBtf);
    findings.push_back({"btf", Severity::kOk, fmt::format("{} describes the kernel", kKernelBtf)});
    findings.push_back(check_tracepoints(*types));
    return types;
  } catch (const std::system_error& error) {
    throw_if_passing(error.code().value(), "cannot read the kernel's types");
    findings.push_back({"btf", Severity::kFatal, fmt::format("no BTF: {}", error.what()),
                        "run a kernel built with CONFIG_DEBUG_INFO_BTF=y, with /sys mounted"});
    return nullptr;
  }
}

CheckResult check_capabilities() {
  if (in_user_namespace()) {
    return {"capabilities", Severity::kFatal, "no privilege to trace from inside a user namespace",
            "run in the host's user namespace, with CAP_BPF and CAP_PERFMON"};
  }
  if (has_capability(CAP_SYS_ADMIN) || (has_capability(CAP_BPF) && has_capability(CAP_PERFMON))) {
    return {"capabilities", Severity::kOk, "may load probes"};
  }
  return {"capabilities", Severity::kFatal, "no privilege to trace",
          "run with sudo, or grant CAP_BPF and CAP_PERFMON"};
}

// A container seldom has /sys/kernel/security/lockdown, so this also tests for lockdown by loading
// a tiny probe that reads kernel memory.
CheckResult check_lockdown(bool may_load) {
  const std::string modes = first_line("/sys/kernel/security/lockdown");
  if (modes.find("[confidentiality]") != std::string::npos ||
      (may_load && kernel_refuses_reads())) {
    return {"lockdown", Severity::kLimited,
            "the kernel is locked down for confidentiality: only waits for locks are seen, with no "
            "processes, few names, and holders only as they release",
            fix_here("lockdown", "boot with lockdown=integrity")};
  }
  if (may_load || !modes.empty())
    return {"lockdown", Severity::kOk, "probes may read kernel memory"};
  return {"lockdown", Severity::kLimited, "unknown: the kernel's mode cannot be read from here",
          "run doctor with the privilege to trace"};
}

CheckResult check_symbols(const SymbolTable& symbols, bool is_locked_down) {
  const bool has_names = symbols.spinning() != SymbolTable::Spinning::kUnknown;
  if (symbols.empty() && has_names && !is_locked_down) {
    return {"symbols", Severity::kOk,
            "addresses are hidden, so the probes ask the kernel for names, which slows the start"};
  }
  if (symbols.empty()) {
    const std::string_view remedy = feature_named("stacks").remedy;
    return {"symbols", Severity::kLimited,
            "kernel symbols are hidden: no stacks, no names for global locks, fewer holders",
            has_names ? fix_here("addresses", remedy) : std::string(remedy)};
  }
  if (!symbols.has_data()) {
    const Feature& lost = feature_named("global_names");
    return {"symbols", Severity::kLimited,
            fmt::format("the kernel lists no data symbols: {}", lost.without),
            fix_here("data", lost.remedy)};
  }
  return {"symbols", Severity::kOk, "functions and data are listed, with addresses"};
}

CheckResult check_spinlocks(const SymbolTable& symbols) {
  if (!arch::hypervisor_hides_spinlocks(symbols))
    return {"spinlocks", Severity::kOk, "spinlock waits are traced"};
  return {"spinlocks", Severity::kLimited,
          "this guest has no paravirtual spinlocks, so it shows no spinlock waits",
          fix_here("spinlocks",
                   "have the hypervisor offer them (QEMU: +kvm-pv-unhalt), to a kernel with "
                   "CONFIG_PARAVIRT_SPINLOCKS")};
}

}  // namespace

void throw_if_passing(int error, const std::string& what) {
  if (error == ENOMEM)
    throw std::runtime_error(what + ": out of memory; raise the agent's memory limit");
  if (error == EMFILE || error == ENFILE || error == EAGAIN || error == EINTR)
    throw std::system_error(error, std::generic_category(), what);
}

std::vector<CheckResult> check_host() {
  std::vector<CheckResult> findings{check_kernel()};
  check_types(findings);
  std::ifstream text("/proc/kallsyms");
  const SymbolTable symbols = SymbolTable::parse(text).first;
  const CheckResult capabilities = check_capabilities();
  const CheckResult lockdown = check_lockdown(capabilities.severity == Severity::kOk);
  const bool is_locked_down =
      lockdown.severity != Severity::kOk && !lockdown.detail.starts_with("unknown");
  findings.insert(findings.end(), {capabilities, lockdown, check_symbols(symbols, is_locked_down),
                                   check_spinlocks(symbols)});
  return findings;
}

std::shared_ptr<const Types> require_traceable_host() {
  std::vector<CheckResult> findings{check_capabilities()};
  auto types = check_types(findings);
  for (const CheckResult& finding : findings) {
    if (finding.severity == Severity::kFatal)
      throw CannotTrace(finding.detail + "; " + finding.fix);
  }
  return types;
}

}  // namespace lockblame::bpf
