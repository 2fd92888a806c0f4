#include "bpf/tracer/cpu/task_groups.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace lockblame::bpf {
namespace {

// A task group, and its weight in the scheduler's own units (shares).
using Level = std::pair<Address, std::uint64_t>;

std::vector<Level> levels_from_the_root(Address address, const ReadTaskGroup& read) {
  std::vector<Level> levels;
  while (address != 0 && levels.size() < LB_MOST_LEVELS) {
    const auto group = read(address);
    if (!group) break;
    levels.emplace(levels.begin(), std::exchange(address, group->parent), group->shares);
  }
  return levels;
}

unsigned weight_of(const Level& level) {
  return std::max<std::uint64_t>((100 * level.second + LB_DEFAULT_SHARES / 2) / LB_DEFAULT_SHARES,
                                 1);
}

}  // namespace

std::string cpu_limit_of(const lb_task_group& group) {
  if (group.period_ns == 0 || group.quota_ns == ~0ULL) return "";
  return fmt::format("cpu.max={} {}", group.quota_ns / 1000, group.period_ns / 1000);
}

std::pair<unsigned, unsigned> competing_weights(Address one, Address other,
                                                const ReadTaskGroup& read) {
  const auto ones = levels_from_the_root(one, read);
  const auto others = levels_from_the_root(other, read);
  const auto [first, second] = std::ranges::mismatch(ones, others);
  if (first == ones.begin() || first == ones.end() || second == others.end()) return {};
  return {weight_of(*first), weight_of(*second)};
}

}  // namespace lockblame::bpf
