// Reads one bucket of a bbolt database, in which containerd keeps its labels, while that is in use.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockblame::cgroup {

// Gives that many bytes of the file from an offset, or fewer.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t size)>;

// The plain values of the bucket at the end of this path of buckets. Empty if there is none, if the
// file is damaged, or if it changes at each try. It takes no lock.
std::optional<std::map<std::string, std::string>> read_bucket(const ReadAt& read,
                                                              const std::vector<std::string>& path);

}  // namespace lockblame::cgroup
