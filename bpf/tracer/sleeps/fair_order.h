#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Sorts sleeps so that cgroups take turns: first the oldest sleep of each cgroup, then the second
// oldest of each, and so on. One cgroup with thousands of sleeps then cannot delay the others.
// Within a cgroup, the uninterruptible sleeps (LB_DEEPLY) come first, since the other sleeps may be
// mere idleness.
template <class Entry, class SleepOf = std::identity>
void put_in_fair_order(std::vector<Entry>& entries, SleepOf sleep_of = {}) {
  std::ranges::sort(entries, {}, [&](const Entry& entry) {
    const lb_sleep& sleep = std::invoke(sleep_of, entry);
    return std::pair((sleep.sleep_flags & LB_DEEPLY) == 0, sleep.start);
  });
  std::map<std::uint64_t, std::size_t> counts;
  std::vector<std::pair<std::size_t, std::size_t>> order;  // each entry's turn, and its index
  order.reserve(entries.size());
  for (const Entry& entry : entries)
    order.emplace_back(counts[std::invoke(sleep_of, entry).cgroup]++, order.size());
  std::ranges::sort(order);
  std::vector<Entry> ordered;
  ordered.reserve(entries.size());
  for (const auto& [turn, place] : order) ordered.push_back(entries[place]);
  entries = std::move(ordered);
}

}  // namespace lockblame::bpf
