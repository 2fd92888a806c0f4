// Whatever bytes a bbolt database file holds, read_bucket() must not throw, crash or loop for ever.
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
