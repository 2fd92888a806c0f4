#include "bpf/tracer/blockers/open_files.h"

#include <algorithm>

#include "bpf/tracer/probes.h"

namespace lockblame::bpf {
namespace {

// Another task can open or inherit the file at any time, so a cached result expires and the search
// is repeated.
constexpr Nanos kLifeOfAnAnswer = std::chrono::seconds(30);
constexpr Nanos kLifeOfAnEmptyAnswer = std::chrono::seconds(2);
constexpr Nanos kShortestLife = std::chrono::milliseconds(500);
// The most results that are kept for one key. It is high because a server with hundreds of worker
// processes has the same file open in each of them.
constexpr std::size_t kMostFilesForAKey = 1024;

}  // namespace

bool OpenFiles::is_still_open(const lb_open_file& file) const {
  return probes_.find_task(file.tid) == file.task &&
         probes_.find_file(file.task, file.descriptor) == file.keys[LB_BY_FILE];
}

void OpenFiles::search(Instant now) {
  std::erase_if(entries_,
                [&](const auto& each) { return now - each.second.asked > kLifeOfAnAnswer; });
  std::vector<std::uint64_t> keys;
  for (auto& [key, entry] : entries_) {
    keys.push_back(key);
    entry.files.clear();
    entry.searched = now;
  }
  probes_.search_files(keys, [this](const lb_open_file& file) {
    for (const std::uint64_t key : file.keys) {
      const auto entry = entries_.find(key);
      if (entry != entries_.end() && entry->second.files.size() < kMostFilesForAKey)
        entry->second.files.push_back(file);
    }
  });
}

std::optional<std::vector<lb_open_file>> OpenFiles::with_key(std::uint64_t key, Instant now) {
  if (key == 0) return std::vector<lb_open_file>();
  LastSearch& entry = entries_[key];
  entry.asked = now;
  if (!std::ranges::all_of(entry.files, [this](auto& file) { return is_still_open(file); }))
    entry = {.asked = now};
  const Nanos life = entry.files.empty() ? kLifeOfAnEmptyAnswer : kLifeOfAnAnswer;
  if (!entry.searched || now - *entry.searched > life) searches_.run([&] { search(now); });
  return entry.searched ? std::optional(entry.files) : std::nullopt;
}

bool OpenFiles::expire(std::uint64_t key, Instant now) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end() || now - entry->second.searched.value_or(now) < kShortestLife)
    return false;
  entry->second.searched = Instant{};
  return true;
}

}  // namespace lockblame::bpf
