#include "bpf/tracer/disks/disk_load.h"

#include <algorithm>
#include <cmath>

namespace lockblame::bpf {
namespace {

// A disk's work is measured in bytes. Each request adds this many, for its fixed overhead.
constexpr double kWorkOfARequest = 64 * 1024;
constexpr std::chrono::duration<double> kHalfLifeOfWork{0.5};
constexpr double kMuchWork = 8 * kWorkOfARequest;
constexpr double kClearShareOfWork = 0.6;

// A disk counts as busy if, on average, at least this many requests are in flight and each takes at
// least this many milliseconds. Both are needed, because a fast disk works on many requests at once
// without delaying any.
constexpr double kLeastRequestsAtOnce = 1.2;
constexpr double kLeastMsARequest = 2;
constexpr Nanos kMemoryOfBusyness = std::chrono::milliseconds(600);

double work_of(std::uint64_t bytes, std::uint64_t requests) {
  return static_cast<double>(bytes) + static_cast<double>(requests) * kWorkOfARequest;
}

bool is_busy(const DiskCounts& done, Nanos elapsed) {
  const auto ms = static_cast<double>(done.ms_reading + done.ms_writing);
  const auto requests = static_cast<double>(done.reads + done.writes);
  return ms >= kLeastRequestsAtOnce * std::chrono::duration<double, std::milli>(elapsed).count() &&
         ms >= kLeastMsARequest * requests;
}

}  // namespace

void DiskLoad::add_writes(std::uint64_t workload, std::uint64_t bytes, Instant now) {
  backlog_.add(workload, bytes, now);
}

void DiskLoad::add_reads(std::uint64_t workload, std::uint64_t bytes, std::uint64_t requests) {
  read_work_[workload] += work_of(bytes, requests);
}

void DiskLoad::add_progress(const DiskCounts& done, Nanos elapsed, Instant now) {
  backlog_.work_off(done, elapsed, now);
  if (is_busy(done, elapsed)) busy_until_ = now + kMemoryOfBusyness;
  const double fading = std::exp2(-elapsed / kHalfLifeOfWork);
  finished_reads_ = (finished_reads_ + work_of(done.bytes_read, done.reads)) * fading;
  finished_writes_ = (finished_writes_ + work_of(done.bytes_written, done.writes)) * fading;
  for (auto& [workload, work] : read_work_) work *= fading;
  std::erase_if(read_work_, [](const auto& each) { return each.second < kWorkOfARequest / 8; });
}

bool DiskLoad::has_much_work() const {
  return backlog_.is_large() ||
         std::ranges::any_of(read_work_, [](auto& each) { return each.second >= kMuchWork; });
}

// Returns the workload whose reads are a clear majority of the disk's work, if there is one. The
// disk's own count of reads is used as the total if it is larger, since it includes reads that the
// probes did not attribute to any workload.
std::optional<SampledParty> DiskLoad::main_reader() const {
  double all_reads = 0;
  for (const auto& [workload, work] : read_work_) all_reads += work;
  const double all = std::max(all_reads, finished_reads_) + finished_writes_;
  for (const auto& [workload, work] : read_work_) {
    if (workload != 0 && work >= kMuchWork && work >= kClearShareOfWork * all)
      return SampledParty{
          .cgroup = workload, .basis = Basis::kReads, .share = std::round(100 * work / all) / 100};
  }
  return std::nullopt;
}

void DiskLoad::judge(Instant now) {
  backlog_.judge(now);
  suspect_.reset();
  if (now >= busy_until_) return;
  suspect_ = main_reader();
  if (!suspect_) suspect_ = backlog_.suspect();
}

}  // namespace lockblame::bpf
