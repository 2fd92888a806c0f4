// What can be learned about this host's fitness for tracing without loading anything.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace lockblame::bpf {

// One line: the cause, then the fix.
class CannotTrace : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Finding {
  enum class Verdict { kOk, kLimited, kFatal };

  std::string check;
  Verdict verdict = Verdict::kOk;
  std::string detail;
  std::string fix;
};

// Needs no privilege. The checks: kernel, btf, tracepoints, capabilities, lockdown, symbols and
// spinlocks.
std::vector<Finding> check_host();

// Throws CannotTrace for the first fatal finding.
void require_traceable_host();

}  // namespace lockblame::bpf
