#pragma once

#include "bpf/tracer/disks/disk_load.h"
#include "bpf/tracer/limits/memory_limits.h"
#include "bpf/tracer/names.h"
#include "bpf/tracer/pace.h"

namespace lockblame::bpf {

// Follows which workloads read and write each disk. The use of a stacked device, such as a logical
// volume, counts for the disk beneath it.
class DiskUsers {
 public:
  DiskUsers(Probes& probes, const Names& names, MemoryLimits& memory_limits,
            WorkloadOf workload_of);

  void update(Instant now);
  // Gives the sample a suspect, if a workload other than its waiter keeps `disk` busy.
  void add_suspect(Sample& sample, Address disk) const;

 private:
  struct Disk {
    DiskLoad load;
    // By workload: the cgroup and the id of one thread that has read since the last update.
    std::map<std::uint64_t, std::pair<std::uint64_t, std::uint32_t>> readers;
    std::optional<SampledParty> suspect;
  };

  [[nodiscard]] Address base_of(Address disk) const;
  void add_use(const lb_disk_use& use, bool is_reading, Instant now);
  void take_counts_of_probes(Instant now);
  void read_disks(Instant now);
  void name_suspect(Disk& disk, Instant now);

  Probes& probes_;
  const Names& names_;
  MemoryLimits& memory_limits_;
  WorkloadOf workload_of_;
  std::map<Address, Disk> disks_;
  // Maps each block device, such as a logical volume, to the disk beneath it. This cache is cleared
  // often, since a volume can be moved to another disk.
  mutable std::map<Address, Address> bases_;
  Instant bases_since_;
  std::map<std::string, DiskCounts> counts_;
  Pace reads_{std::chrono::milliseconds(150), 100};
  Instant last_read_;
};

}  // namespace lockblame::bpf
