#include <cstdlib>
#include <stdexcept>

#include "output/sink/spec.h"

// If the text of an `--output` is accepted, its buffer size and file mode must be in range. Parsing
// the sink's printed name must give the same kind of sink and the same path again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace lockblame::sink;
  std::vector<Spec> specs;
  try {
    specs = parse_specs({data, size});
  } catch (const std::invalid_argument&) {
    return 0;
  }
  for (const auto& spec : specs) {
    if (spec.buffer_bytes == 0 || spec.buffer_bytes > 1U << 30 || spec.mode > 0777) std::abort();
    const auto again = parse_specs(name_of(spec)).at(0);
    if (again.kind != spec.kind || again.path != spec.path) std::abort();
  }
  return 0;
}
