#include "bpf/tracer/row_drain.h"

#include <atomic>
#include <utility>

namespace lockblame::bpf {

lb_lane& RowDrain::lane_numbered(std::size_t lane) {
  return cpus_[lane / LB_LANES].account.lanes[lane % LB_LANES];
}

bool RowDrain::old_table_is_idle(std::size_t lane) {
  // If a probe was writing to the old table at the switch, poll this many times for it to finish.
  // That takes a few microseconds, about as long as a probe needs to write a row and its stack.
  constexpr int kLooks = 2000;
  const __u64 at_switch = *caught_writing_[lane];
  for (int look = 0; look < kLooks; ++look) {
    if (at_switch % 2 == 0 || std::atomic_ref(lane_numbered(lane).writes).load() != at_switch)
      return true;
  }
  return false;
}

void RowDrain::empty_old_table(std::size_t lane, std::vector<lb_row>& rows) {
  if (!caught_writing_[lane] || !old_table_is_idle(lane)) return;
  caught_writing_[lane].reset();
  lb_row_table& table = tables_[2 * lane + (1 - lane_numbered(lane).half)];
  const auto take = [&](__u32 place) {
    rows.push_back(std::exchange(pool_[place].row, {}));
    std::atomic_ref(pool_[place].taken).store(0, std::memory_order_release);
  };
  for (__u32& place : table.places) {
    if (place != 0) take(std::exchange(place, 0));
  }
  while (table.extras != 0) take(std::exchange(table.extras, pool_[table.extras].next_extra));
  table.used = 0;
}

std::vector<lb_row> RowDrain::drain() {
  std::vector<lb_row> rows;
  for (std::size_t lane = 0; lane < caught_writing_.size(); ++lane) {
    empty_old_table(lane, rows);
    const __u32 half = lane_numbered(lane).half;
    if (caught_writing_[lane] || std::atomic_ref(tables_[2 * lane + half].used).load() == 0)
      continue;
    std::atomic_ref(lane_numbered(lane).half).store(1 - half);
    caught_writing_[lane] = std::atomic_ref(lane_numbered(lane).writes).load();
    empty_old_table(lane, rows);
  }
  return rows;
}

}  // namespace lockblame::bpf
