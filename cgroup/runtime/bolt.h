// Reads one bucket of a bbolt database while another process is using that database. containerd
// keeps its containers' labels in such a file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockblame::cgroup {

// Reads `size` bytes of the file at `offset`. It may return fewer.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t size)>;

// A bucket is bbolt's map of keys to values, and can contain other buckets. This follows `path`
// through nested buckets, and gives the last one's keys and values, leaving out any buckets in it.
// The result is empty if there is no such bucket, if the file is damaged, or if the file changed
// during every attempt to read it. No lock is taken.
std::optional<std::map<std::string, std::string>> read_bucket(const ReadAt& read,
                                                              const std::vector<std::string>& path);

}  // namespace lockblame::cgroup
