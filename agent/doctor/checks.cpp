#include "agent/doctor/checks.h"

#include <algorithm>

#include "agent/trace/session.h"

namespace lockblame::agent {
namespace {

using Severity = bpf::CheckResult::Severity;

bpf::CheckResult try_probes(const TraceOptions& options, std::optional<event::Status>& started) {
  const auto keep_status = [&started](const event::Event& event) {
    if (const auto* status = std::get_if<event::Status>(&event.body)) started = *status;
  };
  try {
    const Session session(options, {.on_event = keep_status});
    return {"probes", Severity::kOk, "loaded, attached and removed again"};
  } catch (const bpf::CannotTrace& error) {
    const std::string line = error.what();  // has the form "CAUSE; HOW TO FIX IT"
    const std::size_t end = line.find("; ");
    return {"probes", Severity::kFatal, line.substr(0, end), line.substr(end + 2)};
  }
}

}  // namespace

const bpf::CheckResult* Examination::first_fatal() const {
  const auto found = std::ranges::find(findings, Severity::kFatal, &bpf::CheckResult::severity);
  return found == findings.end() ? nullptr : &*found;
}

Examination examine(const TraceOptions& options) {
  const cgroup::Sources sources{options.host_root, options.runtime_roots};
  cgroup::check(sources);
  Examination result{bpf::check_host()};
  result.findings.insert(result.findings.end(), {check_cgroups(options.host_root),
                                                 check_runtimes(sources), check_journald()});
  if (result.first_fatal() == nullptr)
    result.findings.push_back(try_probes(options, result.started));
  return result;
}

}  // namespace lockblame::agent
