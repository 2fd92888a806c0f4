// What can be learned about this host's fitness for tracing without loading anything.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace lockblame::bpf {

class Types;

// One line: the cause, then the fix.
class CannotTrace : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CheckResult {
  enum class Verdict { kOk, kLimited, kFatal };

  std::string check;
  Verdict verdict = Verdict::kOk;
  std::string detail;
  std::string fix;
};

// Needs no privilege. The checks: kernel, btf, tracepoints, capabilities, lockdown, symbols and
// spinlocks.
std::vector<CheckResult> check_host();

// Gives the kernel's types, or throws CannotTrace for the first fatal finding.
std::shared_ptr<const Types> require_traceable_host();

// A shortage says nothing about the host, and a later start may succeed. For such an errno this
// throws an error that is no CannotTrace.
void throw_if_passing(int error, const std::string& what);

}  // namespace lockblame::bpf
