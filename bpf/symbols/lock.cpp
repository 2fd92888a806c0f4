#include "bpf/symbols/lock.h"

#include <algorithm>

#include "bpf/probes/kinds.h"

namespace lockblame::bpf {
namespace {

struct KindRow {
  unsigned flags;
  std::string_view name;
  std::string_view mode;
  std::string_view type;
};

#define AS_ROW(flags, name, mode, type, traits) {flags, name, mode, type},
constexpr KindRow kKinds[]{LB_KINDS(AS_ROW)};
#undef AS_ROW

// The last row has no flags, so some row always matches.
const KindRow& row_for(unsigned flags) {
  return *std::ranges::find_if(
      kKinds, [&](const KindRow& row) { return (flags & row.flags) == row.flags; });
}

}  // namespace

std::string_view kind_of(unsigned flags) {
  return row_for(flags).name;
}

std::string_view mode_of(unsigned flags) {
  return row_for(flags).mode;
}

std::string_view struct_of(unsigned flags) {
  return row_for(flags).type;
}

}  // namespace lockblame::bpf
