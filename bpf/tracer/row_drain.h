#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

// Each CPU has two row tables. This switches the CPU to its other one and empties the first,
// without waiting: a CPU caught in mid-write keeps its rows until the next call.
class RowDrain {
 public:
  RowDrain(std::span<lb_cpu> cpus, std::span<lb_row_table> tables)
      : cpus_(cpus), tables_(tables), caught_writing_(cpus.size()) {}

  std::vector<lb_row> drain();

 private:
  bool old_table_is_idle(std::size_t cpu);
  void empty_old_table(std::size_t cpu, std::vector<lb_row>& rows);

  std::span<lb_cpu> cpus_;
  std::span<lb_row_table> tables_;
  std::vector<std::optional<__u64>> caught_writing_;  // the CPU's count of writes at the switch
};

}  // namespace lockblame::bpf
