#include "cgroup/pressure_files.h"

#include <fcntl.h>

#include <charconv>

namespace lockblame::cgroup {
namespace {

Descriptor open_cgroup(const std::filesystem::path& path, Id id) {
  Descriptor directory(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const auto info = directory.status();
  return Descriptor(info && info->st_ino == id ? directory.release() : -1);
}

Descriptor open_in(const Descriptor& directory, const char* name) {
  return Descriptor(openat(directory.get(), name, O_RDONLY | O_CLOEXEC));
}

std::string text_of(const Descriptor& file) {
  std::string text(1024, '\0');
  text.resize(
      file.get() < 0 ? 0 : std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0));
  return text;
}

// Parses the number that directly follows the first occurrence of `label` in `text`.
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label) {
  const std::size_t start = text.find(label);
  std::uint64_t number = 0;
  if (start == text.npos ||
      std::from_chars(text.begin() + start + label.size(), text.end(), number).ec != std::errc())
    return std::nullopt;
  return number;
}

std::optional<std::chrono::nanoseconds> time_after(std::string_view text, std::string_view label) {
  const auto number = number_after(text, label);
  if (!number) return std::nullopt;
  return std::chrono::microseconds(*number);
}

}  // namespace

PressureFiles::PressureFiles(const std::filesystem::path& directory, Id id)
    : PressureFiles(open_cgroup(directory, id)) {}

PressureFiles::PressureFiles(const Descriptor& directory)
    : cpu_(open_in(directory, "cpu.pressure")),
      io_(open_in(directory, "io.pressure")),
      memory_(open_in(directory, "memory.pressure")),
      memory_in_use_(open_in(directory, "memory.current")),
      cpu_limit_(open_in(directory, "cpu.max")),
      local_throttling_(open_in(directory, "cpu.stat.local")),
      all_cpu_statistics_(local_throttling_.get() < 0 ? open_in(directory, "cpu.stat")
                                                      : Descriptor()) {}

bool PressureFiles::has_cpu_limit() const {
  return time_after(text_of(cpu_limit_), "").has_value();
}

// A pressure file has a line for "some" and then one for "full", each with a "total=". So the first
// "total=" in a file is that of "some".
PressureFiles::Times PressureFiles::totals(bool has_limit) const {
  Times times;
  const std::string cpu = text_of(cpu_);
  times[kCpu] = time_after(cpu, "total=");
  times[kCpuFull] = time_after(cpu.substr(std::min(cpu.find("full"), cpu.size())), "total=");
  times[kIo] = time_after(text_of(io_), "total=");
  times[kMemory] = time_after(text_of(memory_), "total=");
  // Reading cpu.stat takes a lock that the whole host shares, so cpu.stat.local is preferred. That
  // file is missing before Linux 6.6, and cpu.stat is then read only for a cgroup with a quota.
  const bool is_local = local_throttling_.get() >= 0;
  if (is_local || has_limit) {
    times[kThrottled] =
        time_after(text_of(is_local ? local_throttling_ : all_cpu_statistics_), "throttled_usec ");
  }
  return times;
}

PressureFiles::Reading PressureFiles::take() {
  const bool has_limit = has_cpu_limit();
  Reading reading{.has_cpu_limit = std::exchange(had_cpu_limit_, has_limit) || has_limit,
                  .memory_bytes = number_after(text_of(memory_in_use_), "")};
  const Times now = totals(reading.has_cpu_limit);
  // If throttled time was not read before, because the cgroup had no quota, take it to have been 0.
  if (!last_[kThrottled]) last_[kThrottled].emplace();
  for (std::size_t i = 0; i < kFigures; ++i) {
    if (last_[i] && now[i] >= last_[i]) reading.times[i] = *now[i] - *last_[i];
    if (now[i]) last_[i] = now[i];
  }
  return reading;
}

}  // namespace lockblame::cgroup
