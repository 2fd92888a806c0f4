// Finds the mount of NFS, Ceph, SMB, 9p or FUSE that a task is waiting on.
#pragma once

#include "bpf/symbols/stack_words.h"
#include "output/event/causes.h"

namespace lockblame::bpf {

struct ServedMount {
  Address address = 0;  // of its vfsmount
  std::string filesystem;
  std::string path;    // its mount point, as the task sees it
  std::string server;  // as it was given to mount; FUSE has none
  Address fuse_connection = 0;
};

// The cause to report for a wait on the server of this type of file system, such as kNfs for
// "nfs4". It is kNone for a local file system.
event::CauseKind server_cause_of(std::string_view filesystem);

// The part of a mount's source that names the server: "files.example.com" for both
// "files.example.com:/export" and "//files.example.com/share".
std::string server_in_source(std::string_view source);

// Finds the mount whose server the task is waiting for. `certain` has the vfsmounts that the task's
// system call is known to use, or zeros. If none of those has the kind of server that `kind` names,
// the stack is searched for a mount that does. The result is empty if the stack points at no such
// file system, or at more than one.
std::optional<ServedMount> awaited_mount(const Places& places, const StackWords& stack,
                                         std::span<const Address> certain, event::CauseKind kind);

}  // namespace lockblame::bpf
