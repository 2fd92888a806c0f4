// Finds the disk, the FUSE connection or the virus scanner (a fanotify group) that a task sleeps
// on, from its stack.
#pragma once

#include "bpf/symbols/stack_words.h"
#include "output/event/causes.h"

namespace lockblame::bpf {

struct AwaitedObject {
  Place place;
  Address fuse_connection = 0;
  std::uint64_t request_start = 0;  // when an NFS request began, by the monotonic clock
  std::string server;               // the address that the NFS request is sent to
};

// Finds the object that the task waits for. The result is empty if waits of this kind have no such
// object, or if the stack does not show it.
AwaitedObject find_awaited(const Places& places, const StackWords& stack, event::CauseKind kind);

// The fanotify group whose permission the task is waiting for, or 0 if its stack does not tell.
Address awaited_scanner(const Places& places, const StackWords& stack);

// The connection behind a FUSE file system.
Address fuse_connection_of(const Places& places, Address superblock);

// The connection that an open /dev/fuse serves, or 0.
Address fuse_connection_served_by(const Places& places, const lb_open_file& file);

// Whether a kernel module defines a struct that the functions above read, such as fuse_req. If so,
// the agent has to keep that module's BTF in memory.
bool has_awaited_type(const Types& module);

}  // namespace lockblame::bpf
