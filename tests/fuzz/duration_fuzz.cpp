#include <cstdlib>
#include <stdexcept>

#include "agent/options/values.h"

// A duration that is accepted is not negative, and reads the same when given in nanoseconds.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using lockblame::agent::parse_duration;
  std::chrono::nanoseconds duration{};
  try {
    duration = parse_duration({data, size});
  } catch (const std::invalid_argument&) {
    return 0;
  }
  const auto again = parse_duration(std::to_string(duration.count()) + "ns");
  const bool fits_a_double = duration.count() < 1LL << 53;
  if (duration.count() < 0 || (fits_a_double && again != duration)) std::abort();
  return 0;
}
