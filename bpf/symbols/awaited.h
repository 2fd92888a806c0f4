// Finds the object that a task sleeps on. The task needs it again when it wakes, so it is among the
// words of its stack, as is its entry in the object's queue.
#pragma once

#include <span>

#include "bpf/probes/tables.h"
#include "bpf/symbols/place.h"
#include "output/event/causes.h"

namespace lockblame::bpf {

// The innermost part of a sleeping task's stack. Some words are left over from earlier calls.
struct StackWords {
  Address task = 0;
  Address from = 0;
  std::span<const __u64> words;
};

struct Awaited {
  Place place;
  Address fuse_connection = 0;
  std::uint64_t request_start = 0;  // of a remote procedure call, by the monotonic clock
};

// Empty where the wait is of a kind that has no such object.
Awaited find_awaited(const Places& places, const StackWords& stack, event::CauseKind kind);

// The connection that an open /dev/fuse serves, or 0.
Address fuse_connection_served_by(const Places& places, const lb_open_file& file);

// Whether a module's types are worth keeping for these.
bool has_awaited_type(const Types& module);

}  // namespace lockblame::bpf
