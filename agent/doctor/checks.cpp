#include "agent/doctor/checks.h"

#include <algorithm>

#include "agent/trace/session.h"

namespace lockblame::agent {
namespace {

using Verdict = bpf::Finding::Verdict;

bpf::Finding try_probes(const TraceOptions& options, std::optional<event::Status>& started) {
  const auto keep_status = [&started](const event::Event& event) {
    if (const auto* status = std::get_if<event::Status>(&event.body)) started = *status;
  };
  try {
    const Session session(options, {.on_event = keep_status});
    return {"probes", Verdict::kOk, "loaded, attached and removed again"};
  } catch (const bpf::CannotTrace& error) {
    return finding_of("probes", Verdict::kFatal, error.what());
  }
}

}  // namespace

const bpf::Finding* Examination::first_fatal() const {
  const auto found = std::ranges::find(findings, Verdict::kFatal, &bpf::Finding::verdict);
  return found == findings.end() ? nullptr : &*found;
}

bpf::Finding finding_of(std::string check, Verdict verdict, const std::string& cause_and_fix) {
  const std::size_t colon = cause_and_fix.rfind(": ");
  return {std::move(check), verdict, cause_and_fix.substr(0, colon),
          colon == std::string::npos ? "see the kernel's log" : cause_and_fix.substr(colon + 2)};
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
