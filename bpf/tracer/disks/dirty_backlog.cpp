#include "bpf/tracer/disks/dirty_backlog.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockblame::bpf {
namespace {

constexpr double kLargeBacklog = 256 * 1024;
constexpr double kClearShare = 0.6;
constexpr double kNegligibleBytes = 1024;
constexpr Nanos kProgressLife = std::chrono::milliseconds(600);
// When the suspect is chosen, data written within this time counts in full, even if the disk has
// stored it already. Otherwise a writer that uses direct I/O would never be suspected, since it
// never has much data outstanding.
constexpr Nanos kLately = std::chrono::milliseconds(200);
constexpr std::size_t kMostBatches = 64;
// The backlog decays over time, because data that is deleted before it is written back never
// reaches the disk, and would otherwise stay in the backlog.
constexpr std::chrono::duration<double> kBacklogHalfLife{20};

double sum_of(const std::map<std::uint64_t, double>& bytes) {
  double sum = 0;
  for (const auto& [cgroup, each] : bytes) sum += each;
  return sum;
}

}  // namespace

void DirtyBacklog::add(std::uint64_t cgroup, std::uint64_t bytes, Instant now) {
  if (batches_.empty() || batches_.back().written != now) batches_.push_back({now});
  batches_.back().bytes[cgroup] += static_cast<double>(bytes);
  if (batches_.size() <= kMostBatches) return;
  Batch merged{batches_[1].written};
  for (const Batch& old : {batches_[0], batches_[1]}) {
    for (const auto& [writer, each] : old.bytes) merged.bytes[writer] += each * old.share_left;
  }
  std::erase_if(merged.bytes, [](const auto& each) { return each.second < kNegligibleBytes; });
  batches_.pop_front();
  batches_.front() = std::move(merged);
}

bool DirtyBacklog::is_large() const {
  double sum = 0;
  for (const Batch& batch : batches_) sum += sum_of(batch.bytes) * batch.share_left;
  return suspect_ || sum >= kLargeBacklog;
}

void DirtyBacklog::work_off(const DiskCounts& done, Nanos elapsed, Instant now) {
  auto stored = static_cast<double>(done.bytes_written);
  if (stored > 0) busy_until_ = done.ms_writing >= done.ms_reading ? now + kProgressLife : now;
  for (Batch& batch : batches_) {
    const double whole = std::max(sum_of(batch.bytes), 1.0);
    const double taken = std::min(stored, whole * batch.share_left);
    stored -= taken;
    batch.share_left = (batch.share_left - taken / whole) * std::exp2(-elapsed / kBacklogHalfLife);
  }
  std::erase_if(batches_, [now](const Batch& batch) {
    return now - batch.written > kLately &&
           sum_of(batch.bytes) * batch.share_left < kNegligibleBytes;
  });
}

void DirtyBacklog::judge(Instant now) {
  const std::optional<SampledParty> before = std::exchange(suspect_, std::nullopt);
  BytesByCgroup all;
  for (const Batch& batch : batches_) {
    const double weight = now - batch.written <= kLately ? 1 : batch.share_left;
    for (const auto& [cgroup, bytes] : batch.bytes) all[cgroup] += bytes * weight;
  }
  if (all.empty() || now >= busy_until_) return;
  const auto [cgroup, bytes] =
      *std::ranges::max_element(all, {}, [](const auto& each) { return each.second; });
  const double share = bytes / sum_of(all);
  // A cgroup needs a large backlog to become the suspect, but only an eighth of that to stay it.
  // Its remaining data still delays other workloads' syncs until the disk has stored it.
  const double least = before && before->cgroup == cgroup ? kLargeBacklog / 8 : kLargeBacklog;
  if (cgroup != 0 && bytes >= least && share >= kClearShare)
    suspect_ = {.cgroup = cgroup, .basis = Basis::kWrites, .share = std::round(100 * share) / 100};
}

}  // namespace lockblame::bpf
