#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Each lane has two row tables. This switches the lane to its other one and empties the first,
// without waiting: a lane caught in mid-write keeps its rows until the next call.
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
  std::vector<std::optional<__u64>> caught_writing_;  // the lane's count of writes at the switch
};

}  // namespace lockblame::bpf
