#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lockblame::cgroup {

// Where the container runtimes' files are, and the keys of the labels to read from them.
struct Sources {
  std::filesystem::path host_root = "/";
  std::map<std::string, std::filesystem::path> runtime_roots;
  std::vector<std::string> labels;
};

// Throws std::invalid_argument for a host root that is no folder, or an unknown runtime.
void check(const Sources& sources);

// The host's folders to search for a runtime's files, in order.
std::vector<std::filesystem::path> roots_of(const Sources& sources, const std::string& runtime);

}  // namespace lockblame::cgroup
