#pragma once

#include <cstdint>
#include <string>

namespace lockblame::bpf {

struct Limit {
  std::uint64_t cgroup = 0;
  std::string setting;  // the cgroup file and its value, as in "memory.max=25165824"
};

}  // namespace lockblame::bpf
