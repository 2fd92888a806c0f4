#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Collects the rows (totals of waits) that the probes have written. On each CPU, each program that
// writes rows has its own pair of row tables, called a lane, and writes to one of the two. drain()
// switches the lane to its other table and empties the old one. It does not block: if a probe is
// still writing to the old table, those rows are left for the next call.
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
  // One entry for each lane (see above). It is set from when the lane is switched to its other
  // table until the old table has been emptied. It holds the counter lb_lane::writes as it was at
  // the switch, which is odd if a probe was in the middle of a write.
  std::vector<std::optional<__u64>> caught_writing_;
};

}  // namespace lockblame::bpf
