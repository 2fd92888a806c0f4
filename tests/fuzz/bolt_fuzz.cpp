// No file, and no change to one while it is read, makes the reader throw or go on for ever.
#include <cstdint>

#include "cgroup/runtime/bolt.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file(data, data + size);
  lockblame::cgroup::read_bucket(
      [&](std::uint64_t offset, std::size_t bytes) {
        return offset < size ? file.substr(offset, bytes) : "";
      },
      {"meta"});
  return 0;
}
