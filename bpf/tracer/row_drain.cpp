#include "bpf/tracer/row_drain.h"

#include <atomic>

namespace lockblame::bpf {

bool RowDrain::old_table_is_idle(std::size_t cpu) {
  constexpr int kLooks = 2000;  // a few microseconds, about as long as a write with a stack takes
  const __u64 at_switch = *caught_writing_[cpu];
  for (int look = 0; look < kLooks; ++look) {
    if (at_switch % 2 == 0 || std::atomic_ref(cpus_[cpu].writes).load() != at_switch) return true;
  }
  return false;
}

void RowDrain::empty_old_table(std::size_t cpu, std::vector<lb_row>& rows) {
  if (!caught_writing_[cpu] || !old_table_is_idle(cpu)) return;
  caught_writing_[cpu].reset();
  lb_row_table& table = tables_[2 * cpu + (1 - cpus_[cpu].half)];
  for (std::size_t i = 0; i < LB_ROWS; ++i) {
    if (table.tags[i] == 0) continue;
    rows.push_back(table.rows[i]);
    table.rows[i] = {};
    table.tags[i] = 0;
  }
  table.used = 0;
}

std::vector<lb_row> RowDrain::drain() {
  std::vector<lb_row> rows;
  for (std::size_t cpu = 0; cpu < cpus_.size(); ++cpu) {
    empty_old_table(cpu, rows);
    const __u32 half = cpus_[cpu].half;
    if (caught_writing_[cpu] || std::atomic_ref(tables_[2 * cpu + half].used).load() == 0) continue;
    std::atomic_ref(cpus_[cpu].half).store(1 - half);
    caught_writing_[cpu] = std::atomic_ref(cpus_[cpu].writes).load();
    empty_old_table(cpu, rows);
  }
  return rows;
}

}  // namespace lockblame::bpf
