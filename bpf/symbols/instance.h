// Names the NUMA node or the device that a kernel object stands for, such as "node 0" or "eth0".
// The agent reads these names after the wait, so this is only for objects that outlive any wait.
// The names of files and processes are read by the probes instead.
#pragma once

#include <string>
#include <string_view>

#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// Gives the node or device of `object`, whose struct is named `type`. The result is empty for a
// type that belongs to neither.
std::string instance_of(const Object& object, std::string_view type);

// Whether instance_of() has a name for this type or for one of its members. Reading that name needs
// the object's address, so the probes must keep waits on such objects' locks apart by address, and
// not add them up by type.
bool has_instance(const BtfType& type);

}  // namespace lockblame::bpf
