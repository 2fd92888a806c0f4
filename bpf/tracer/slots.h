// Iterates over the probes' hash tables of waits in progress.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Calls `visit` with the index of each table entry (slot) that a thread is using. A bucket lists
// the thread ids of LB_BUCKET_SLOTS consecutive slots, with 0 for a free one.
void for_each_taken_slot(std::span<const lb_bucket> buckets, auto visit) {
  static constexpr lb_bucket kEmpty{};
  for (std::uint32_t bucket = 0; bucket < buckets.size(); ++bucket) {
    if (std::memcmp(&buckets[bucket], &kEmpty, sizeof kEmpty) == 0) continue;
    for (std::uint32_t i = 0; i < LB_BUCKET_SLOTS; ++i) {
      if (buckets[bucket].tids[i] != 0) visit(bucket * LB_BUCKET_SLOTS + i);
    }
  }
}

}  // namespace lockblame::bpf
