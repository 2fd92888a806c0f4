#include "bpf/tracer/sleeps/explanation.h"

#include <boost/container_hash/hash.hpp>

namespace lockblame::bpf {

// File locks are identified by path, so that waits for different ranges of one file are one hang.
// For other causes the path is left out of the hash. One file server can be mounted in several
// places, and all waits for it are one hang.
std::uint64_t Explanation::what() const {
  const bool is_by_path = cause.kind == CauseKind::kFileLock;
  const std::string& detail = cause.kind == CauseKind::kOther ? cause.function
                              : is_by_path                    ? cause.path
                                                              : cause.device;
  return boost::hash_value(
      std::tuple(cause.kind, detail, cause.server, fuse_connection, is_by_path ? 0 : object));
}

Sample Explanation::sample(SampledParty waiter, const Totals& totals) const {
  waiter.stack = stack;
  return {.waiter = std::move(waiter),
          .context = Context::kTask,
          .holder = holder,
          .totals = totals,
          .reason = reason,
          .suspect = suspect,
          .source = WaitSource::kSleep,
          .cause = cause};
}

Inspection Explanation::inspection(SampledParty waiter, Nanos age) const {
  return {sample(std::move(waiter), {.total = age}), holder_state, trail, is_a_deadlock};
}

}  // namespace lockblame::bpf
