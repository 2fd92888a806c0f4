// What can be learned about this host's fitness for tracing without loading anything.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace lockblame::bpf {

class Types;

// Thrown when this host cannot be traced. The message is one line: the cause, then the fix.
class CannotTrace : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CheckResult {
  enum class Severity { kOk, kLimited, kFatal };

  std::string check;
  Severity severity = Severity::kOk;
  std::string detail;
  std::string fix;
};

// Runs these checks, none of which needs privilege: kernel, btf, tracepoints, capabilities,
// lockdown, symbols and spinlocks.
std::vector<CheckResult> check_host();

// Gives the kernel's types (its BTF). Throws CannotTrace if this process lacks the capabilities to
// trace, or if the kernel lacks BTF or the lock tracepoints.
std::shared_ptr<const Types> require_traceable_host();

// Throws if `error` is an errno for a temporary problem, such as ENOMEM or EMFILE. The exception is
// not a CannotTrace, because the host may be fine and a later start may succeed.
void throw_if_passing(int error, const std::string& what);

}  // namespace lockblame::bpf
