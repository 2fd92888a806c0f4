#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>

namespace lockblame::bpf {

// Counts of one disk's finished requests. The times are summed over the requests.
struct DiskCounts {
  std::uint64_t bytes_written = 0;
  std::uint64_t ms_reading = 0;
  std::uint64_t ms_writing = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;

  DiskCounts operator-(const DiskCounts& earlier) const;
};

// Parses the text of /proc/diskstats into each disk's counts, by the disk's name.
std::map<std::string, DiskCounts> parse_disk_counts(std::istream& text);

}  // namespace lockblame::bpf
