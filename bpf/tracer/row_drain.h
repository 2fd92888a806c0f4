#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Collects the rows that the probes have written. Each lane (one program on one CPU) has two row
// tables. drain() switches the lane to its other table and empties the old one. It does not block:
// if a probe is still writing to the old table, those rows are left for the next call.
class RowDrain {
 public:
  RowDrain(std::span<lb_cpu> cpus, std::span<lb_row_table> tables, std::span<lb_pooled_row> pool)
      : cpus_(cpus), tables_(tables), pool_(pool), caught_writing_(cpus.size() * LB_LANES) {}

  std::vector<lb_row> drain();

 private:
  lb_lane& lane_numbered(std::size_t lane);
  bool old_table_is_idle(std::size_t lane);
  void empty_old_table(std::size_t lane, std::vector<lb_row>& rows);

  std::span<lb_cpu> cpus_;
  std::span<lb_row_table> tables_;
  std::span<lb_pooled_row> pool_;
  // For each lane whose old table has not been emptied yet, its lb_lane::writes at the time of the
  // switch. An odd value means that a probe was writing.
  std::vector<std::optional<__u64>> caught_writing_;
};

}  // namespace lockblame::bpf
