#include "bpf/tracer/disks/disk_counts.h"

#include <sstream>

namespace lockblame::bpf {

// /proc/diskstats gives the two times as 32-bit counters that wrap round, so their differences are
// taken modulo 2^32.
DiskCounts DiskCounts::operator-(const DiskCounts& earlier) const {
  return {bytes_written - earlier.bytes_written,
          static_cast<std::uint32_t>(ms_reading - earlier.ms_reading),
          static_cast<std::uint32_t>(ms_writing - earlier.ms_writing),
          bytes_read - earlier.bytes_read,
          reads - earlier.reads,
          writes - earlier.writes};
}

std::map<std::string, DiskCounts> parse_disk_counts(std::istream& text) {
  constexpr std::uint64_t kSectorBytes = 512;
  std::map<std::string, DiskCounts> disks;
  for (std::string line; std::getline(text, line);) {
    std::istringstream fields(line);
    std::string name;
    std::uint64_t other = 0;
    DiskCounts counts;
    if (!(fields >> other >> other >> name >> counts.reads >> other >> counts.bytes_read >>
          counts.ms_reading >> counts.writes >> other >> counts.bytes_written >> counts.ms_writing))
      continue;
    counts.bytes_read *= kSectorBytes;
    counts.bytes_written *= kSectorBytes;
    disks[name] = counts;
  }
  return disks;
}

}  // namespace lockblame::bpf
