#include "agent/trace/session.h"

#include "bpf/tracer/host_check.h"

namespace lockblame::agent {

class Session::Parts {};

Session::Session(const TraceOptions& /*options*/, Listener /*listener*/) {
  throw bpf::CannotTrace("this build has no probes");
}
Session::~Session() = default;
std::chrono::steady_clock::time_point Session::poll() { return {}; }
void Session::finish() {}
event::Losses Session::losses() const { return {}; }
std::size_t Session::ongoing_stalls() const { return 0; }

}  // namespace lockblame::agent
