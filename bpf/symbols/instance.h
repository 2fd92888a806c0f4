// Which node or device an object is, for objects that outlive any wait. The probes read the names
// of files and processes.
#pragma once

#include <string>
#include <string_view>

#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// Empty for a type that has no such name.
std::string instance_of(const Object& object, std::string_view type);

// Whether the type or one of its members has such a name. Reading it takes the object's address.
bool has_instance(const Type& type);

}  // namespace lockblame::bpf
