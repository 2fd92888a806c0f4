#include "bpf/tracer/disks/disk_users.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "bpf/symbols/stacked_disks.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kGapWhileDisksAreLittleUsed = std::chrono::seconds(2);
constexpr Nanos kMemoryOfBases = std::chrono::seconds(5);

}  // namespace

DiskUsers::DiskUsers(Probes& probes, const Names& names, MemoryLimits& memory_limits,
                     WorkloadOf workload_of)
    : probes_(probes),
      names_(names),
      memory_limits_(memory_limits),
      workload_of_(std::move(workload_of)) {
  read_disks(std::chrono::steady_clock::now());
}

Address DiskUsers::base_of(Address disk) const {
  const auto [known, is_new] = bases_.try_emplace(disk);
  if (is_new) known->second = base_disk_of(names_.places(), disk);
  return known->second;
}

void DiskUsers::add_use(const lb_disk_use& use, bool is_reading, Instant now) {
  Disk& disk = disks_[base_of(use.disk)];
  const std::uint64_t workload = use.cgroup == 0 ? 0 : workload_of_(use.cgroup);
  if (!is_reading) return disk.load.add_writes(workload, use.amount, now);
  const std::uint64_t bytes = use.amount % LB_ONE_READ;
  disk.load.add_reads(workload, bytes, use.amount / LB_ONE_READ);
  disk.readers[workload] = {use.cgroup, use.tid};
  memory_limits_.note_reads(workload, bytes);
}

// Collects the probes' counts of each cgroup's reads and writes on each disk. The probes can reuse
// an entry for another disk and cgroup as soon as its amount is 0. So the entry is copied first,
// and its amount is reset afterwards.
void DiskUsers::take_counts_of_probes(Instant now) {
  for (lb_cpu& cpu : probes_.cpus) {
    for (int access = 0; access < LB_DISK_ACCESSES; ++access) {
      for (lb_disk_use& entry : cpu.sleeps.disk_uses[access]) {
        if (shared(entry.amount).load() == 0) continue;
        lb_disk_use use = entry;
        use.amount = shared(entry.amount).exchange(0);
        add_use(use, access == LB_DISK_READ, now);
      }
    }
  }
}

// The counts come from /proc/diskstats and not from /sys/block. Opening a file in /sys takes a
// kernel lock that a stuck task may be holding, and the agent would then hang too.
void DiskUsers::read_disks(Instant now) {
  std::ifstream text("/proc/diskstats");
  const auto before = std::exchange(counts_, parse_disk_counts(text));
  const Nanos elapsed = now - std::exchange(last_read_, now);
  for (auto entry = disks_.begin(); entry != disks_.end();) {
    DiskLoad& load = entry->second.load;
    const std::string device = names_.places().of_disk(entry->first).device;
    const bool is_listed = counts_.contains(device);
    if (is_listed && before.contains(device))
      load.add_progress(counts_.at(device) - before.at(device), elapsed, now);
    entry = !is_listed || load.is_empty() ? disks_.erase(entry) : std::next(entry);
  }
}

// Updates the disk's suspect, which is the workload that keeps it busy. That workload may be doing
// so only because its memory limit makes it read the same pages again and again. That limit is then
// named as the cause.
void DiskUsers::name_suspect(Disk& disk, Instant now) {
  disk.load.judge(now);
  const auto readers = std::exchange(disk.readers, {});
  const std::optional<SampledParty> before = std::exchange(disk.suspect, disk.load.suspect());
  if (!disk.suspect || disk.suspect->basis != Basis::kReads) return;
  const auto reader = readers.find(disk.suspect->cgroup);
  if (reader == readers.end()) {
    if (before && before->cgroup == disk.suspect->cgroup) disk.suspect = before;
    return;
  }
  const auto& [cgroup, tid] = reader->second;
  if (const auto limit = memory_limits_.thrashing_under(cgroup, tid, now)) {
    disk.suspect->cause = {.kind = CauseKind::kMemoryLimit, .limit = limit->setting};
    disk.suspect->limit_cgroup = limit->cgroup;
  }
}

void DiskUsers::update(Instant now) {
  if (now - bases_since_ > kMemoryOfBases) {
    bases_.clear();
    bases_since_ = now;
  }
  take_counts_of_probes(now);
  const bool due =
      std::ranges::any_of(disks_, [](auto& each) { return each.second.load.has_much_work(); }) ||
      (!disks_.empty() && now - last_read_ >= kGapWhileDisksAreLittleUsed);
  if (due) reads_.run([&] { read_disks(now); });
  for (auto& [address, disk] : disks_) name_suspect(disk, now);
}

void DiskUsers::add_suspect(Sample& sample, Address disk) const {
  if (sample.holder || disk == 0 || disks_.empty()) return;
  const auto found = disks_.find(base_of(disk));
  if (found == disks_.end()) return;
  const std::optional<SampledParty>& suspect = found->second.suspect;
  if (suspect && suspect->cgroup != workload_of_(sample.waiter->cgroup)) sample.suspect = suspect;
}

}  // namespace lockblame::bpf
