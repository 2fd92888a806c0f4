// Builds paths from the kernel's dentry cache, without taking a lock. Each function gives an empty
// path when in doubt, for example if the file was deleted or is being renamed.
#pragma once

#include <string>

#include "bpf/symbols/place.h"

namespace lockblame::bpf {

// The path of the inode whose i_rwsem is at `lock`, from the root of its file system.
std::string path_of_inode_lock(const Places& places, Address lock);

// The path of an open file, as a task with this root would see it. `root` comes from root_of().
std::string path_of_file(const Places& places, Address file, const Object& root);

// The path at which a vfsmount is mounted, as a task with this root would see it.
std::string path_of_mount(const Places& places, Address mount, const Object& root);

// The task's root directory, as the kernel's struct path.
Object root_of(const Places& places, Address task);

}  // namespace lockblame::bpf
