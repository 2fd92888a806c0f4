#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <optional>

#include "cgroup/descriptor.h"
#include "cgroup/identity.h"

namespace lockblame::cgroup {

// Reads the kernel's own counts of how long one cgroup was held up: its pressure stall information
// (PSI) and its CPU throttling. Any call here can hang. The files stay open, because looking one up
// takes a lock that all of cgroupfs shares, and reading an open one does not.
class PressureFiles {
 public:
  static constexpr std::size_t kDescriptors = 6;

  // The indexes of Times. A figure that could not be read is empty there.
  enum Figure : std::size_t { kCpu, kCpuFull, kIo, kMemory, kThrottled, kFigures };
  using Times = std::array<std::optional<std::chrono::nanoseconds>, kFigures>;

  struct Reading {
    Times times;
    bool has_cpu_limit = false;                 // cpu.max sets a quota, now or at the last take()
    std::optional<std::uint64_t> memory_bytes;  // memory.current
  };

  // Opens the cgroup's files. If cgroup `id` is gone, even if another has taken its `directory`,
  // every reading is empty.
  PressureFiles(const std::filesystem::path& directory, Id id);

  // Gives the times that have built up since the last call, or since the files were opened.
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
  Descriptor all_cpu_statistics_;  // cpu.stat, opened only if cpu.stat.local is missing
  bool had_cpu_limit_ = has_cpu_limit();
  Times last_ = totals(had_cpu_limit_);
};

}  // namespace lockblame::cgroup
