#include "agent/trace/reserves.h"

#include <fmt/format.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

// The bounds of the code and constants that the tracing loop never uses, which need not be kept in
// memory. reserves.ld defines these symbols. A build with sanitizers has none of them.
extern "C" char lockblame_spared_code[] __attribute__((weak));
extern "C" char lockblame_spared_code_end[] __attribute__((weak));
extern "C" char lockblame_spared_data[] __attribute__((weak));
extern "C" char lockblame_spared_data_end[] __attribute__((weak));

namespace lockblame::agent {
namespace {

constexpr std::size_t kHeapAddresses = 512UL << 20;  // address space, free of cost until used
constexpr std::size_t kSpareHeap = 2UL << 20;
constexpr std::size_t kSpareStack = 256UL << 10;

// Extends the heap's address range once, and stops malloc from ever shrinking it. Then touches
// kSpareHeap bytes, so that they are in memory.
void reserve_heap() {
  malloc_trim(0);  // start-up leaves far more free memory than kSpareHeap, so release it
  mallopt(M_TRIM_THRESHOLD, -1);
  void* volatile addresses = std::malloc(kHeapAddresses);
  std::free(addresses);
  // The spare memory is touched in small blocks. They fill the heap's gaps first, as later
  // allocations will, so the pages that come into memory are those that will be used.
  using Block = std::array<char, 2048>;
  std::vector<std::unique_ptr<Block>> blocks(kSpareHeap / sizeof(Block));
  for (auto& block : blocks) block = std::make_unique<Block>();
}

[[gnu::noinline]] void reserve_stack() {
  std::array<char, kSpareStack> frame;
  explicit_bzero(frame.data(), frame.size());
}

void read_in(std::uintptr_t start, std::uintptr_t end, int how) {
  if (start >= end) return;
  start -= start % getpagesize();
  madvise(reinterpret_cast<void*>(start), end - start, how);
}

// Reads the program's code and data into memory, except for the "spared" libraries that the tracing
// loop never uses. Locking only the pages used so far would not do. The code that reports a hung
// disk first runs when the disk hangs, and could not be paged in then.
int read_in_segments(dl_phdr_info* program, std::size_t /*size*/, void* /*argument*/) {
  for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    std::uintptr_t start = program->dlpi_addr + segment.p_vaddr;
    const std::uintptr_t end = start + segment.p_memsz;
    const int how = (segment.p_flags & PF_W) != 0 ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    const auto spare = [&](const char* first, const char* last) {
      read_in(start, std::min(end, reinterpret_cast<std::uintptr_t>(first)), how);
      start = std::max(start, reinterpret_cast<std::uintptr_t>(last));
    };
    spare(lockblame_spared_code, lockblame_spared_code_end);
    spare(lockblame_spared_data, lockblame_spared_data_end);
    read_in(start, end, how);
  }
  return 1;
}

// Unmaps the whole pages in a read-only part of the program, although they are locked. If one is
// used after all, it is read from the program's file again.
void drop_from_memory(const void* start, const void* end) {
  const std::uintptr_t page = getpagesize();
  const std::uintptr_t first = (reinterpret_cast<std::uintptr_t>(start) + page - 1) / page * page;
  const std::uintptr_t after = reinterpret_cast<std::uintptr_t>(end) / page * page;
  if (first < after) madvise(reinterpret_cast<void*>(first), after - first, MADV_DONTNEED_LOCKED);
}

}  // namespace

void keep_to_one_heap() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  // Turn off transparent huge pages. To make one, the kernel takes this process's mmap_lock for
  // writing, which could block the agent.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

std::string stay_resident(std::span<const std::byte> used_up) {
  reserve_heap();
  reserve_stack();
  if (mlockall(MCL_CURRENT | MCL_ONFAULT) != 0)
    return "a disk that hangs while memory is short, without CAP_IPC_LOCK or unlimited memlock";
  dl_iterate_phdr(read_in_segments, nullptr);
  drop_from_memory(used_up.data(), used_up.data() + used_up.size());
  drop_from_memory(lockblame_spared_code, lockblame_spared_code_end);
  drop_from_memory(lockblame_spared_data, lockblame_spared_data_end);
  return "";
}

std::size_t spare_descriptors() {
  constexpr rlim_t kNeeded = 128;
  constexpr rlim_t kPlenty = 8192;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kPlenty));
  setrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur >= kNeeded) return limit.rlim_cur - kNeeded;
  throw std::runtime_error(
      fmt::format("the limit on open files is {}, and tracing needs {}; raise it with ulimit -n or "
                  "LimitNOFILE",
                  limit.rlim_cur, kNeeded));
}

}  // namespace lockblame::agent
