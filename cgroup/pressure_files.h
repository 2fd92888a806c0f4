#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <optional>

#include "cgroup/descriptor.h"
#include "cgroup/identity.h"

namespace lockblame::cgroup {

// The kernel's own count of how long one cgroup was held up. Anything here can hang. The files stay
// open, because finding one takes a lock that all of cgroupfs shares, and reading one does not.
class PressureFiles {
 public:
  static constexpr std::size_t kDescriptors = 6;

  // What could not be read is empty.
  enum Figure : std::size_t { kCpu, kCpuFull, kIo, kMemory, kThrottled, kFigures };
  using Times = std::array<std::optional<std::chrono::nanoseconds>, kFigures>;

  struct Reading {
    Times times;
    bool has_cpu_limit = false;                 // of its own, now or at the last reading
    std::optional<std::uint64_t> memory_bytes;  // in use now
  };

  // It reads nothing if the directory is not that cgroup's.
  PressureFiles(const std::filesystem::path& directory, Id id);

  // Since the last call, or since the files were opened.
  Reading take();

 private:
  explicit PressureFiles(const Descriptor& directory);
  [[nodiscard]] bool has_cpu_limit() const;
  [[nodiscard]] Times totals(bool has_limit) const;

  Descriptor cpu_;
  Descriptor io_;
  Descriptor memory_;
  Descriptor memory_in_use_;
  Descriptor cpu_limit_;
  Descriptor local_throttling_;
  Descriptor all_cpu_statistics_;  // only where there is no `local_throttling_`
  bool had_cpu_limit_ = has_cpu_limit();
  Times last_ = totals(had_cpu_limit_);
};

}  // namespace lockblame::cgroup
