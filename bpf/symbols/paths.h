// Paths from the kernel's cache of names, read without a lock. Each is empty when in doubt.
#pragma once

#include <string>

#include "bpf/symbols/place.h"

namespace lockblame::bpf {

// Of the inode that has this i_rwsem, from the root of its file system.
std::string path_of_inode_lock(const Places& places, Address lock);

// Of an open file, as a task whose root is the struct path `root` would give it.
std::string path_of_file(const Places& places, Address file, const Object& root);

// The same for the mount point of a vfsmount.
std::string path_of_mount(const Places& places, Address mount, const Object& root);

// The struct path that is a task's root.
Object root_of(const Places& places, Address task);

}  // namespace lockblame::bpf
