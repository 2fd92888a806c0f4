// All that the agent assumes of arm64.
#include <unistd.h>

#include <bit>

#include "bpf/arch/arch.h"
#include "bpf/symbols/kallsyms.h"
#include "bpf/symbols/object.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf::arch {

std::uint64_t page_size() {
  return getpagesize();
}

// KASLR moves neither the linear map nor the array of struct page, but both depend on how many
// address bits the kernel was built for. In each pair below, `bits` decides where the linear map
// starts and `least_bits` where it ends. They differ only in a kernel built for 52 bits, whose
// linear map ends where that of a kernel built for 47 or 48 bits does.
std::vector<PageMap> page_map_guesses(std::uint64_t any_task, std::uint64_t /*any_page*/,
                                      std::uint64_t page_struct_size, std::uint64_t /*ram_bytes*/) {
  constexpr std::uint64_t kGiB = 1UL << 30;
  std::vector<PageMap> guesses;
  for (const auto& [bits, least_bits] :
       {std::pair(48, 48), {52, 48}, {52, 47}, {47, 47}, {42, 42}, {39, 39}}) {
    const Address start = -(1ULL << bits);
    const std::uint64_t size = -(1ULL << (least_bits - 1)) - start;
    if (any_task - start >= size) continue;
    // The array of struct page ends 1 GiB below the top of the address space. Before Linux 6.9 it
    // began far enough below the top to have a struct page for every page that `bits` can address.
    // Both positions are tried.
    for (const Address array : {-kGiB - size / page_size() * page_struct_size,
                                -((1UL << bits) / page_size() * std::bit_ceil(page_struct_size))}) {
      guesses.push_back({array - start / page_size() * page_struct_size, start, size});
    }
  }
  return guesses;
}

// On arm64 the kernel's image lies in the same region as the mappings of devices, so only its
// symbols can tell where it starts and ends.
bool is_in_kernel_image(std::uint64_t address, const SymbolTable& symbols) {
  return symbols.is_in_image(address);
}

std::uint64_t physical_base_alignment() {
  return 1ULL << 29;
}

std::vector<int> page_table_depths() {
  return {4, 3, 5, 2};
}

std::optional<std::uint64_t> physical_address(const Memory& ram, const Paging& paging,
                                              std::uint64_t table, std::uint64_t address) {
  constexpr std::uint64_t kValid = 1;
  constexpr std::uint64_t kNotABlock = 2;
  constexpr std::uint64_t kForUser = 0x40;
  constexpr int kAddressBits = 48;
  const int page_shift = std::countr_zero(page_size());
  const std::uint64_t frame_bits = (1ULL << kAddressBits) - page_size();
  const int index_bits = page_shift - 3;
  const int top_shift = page_shift + index_bits * (paging.depth - 1);
  if (address >> kAddressBits != 0 || top_shift > kAddressBits) return std::nullopt;
  for (int shift = top_shift;; shift -= index_bits) {
    const std::uint64_t entry = ram.number(table + 8 * (address >> shift) % page_size());
    if ((entry & kValid) == 0) return std::nullopt;
    if (shift == page_shift || (entry & kNotABlock) == 0) {
      if ((entry & kForUser) == 0) return std::nullopt;
      const std::uint64_t within = (1ULL << shift) - 1;
      return (entry & frame_bits & ~within) | (address & within);
    }
    table = paging.physical_base + (entry & frame_bits);
  }
}

UserRegisters user_registers(const Object& saved) {
  constexpr std::uint64_t kRuns32BitCode = 0x10;
  if ((saved.at("pstate").number() & kRuns32BitCode) != 0) return {};
  return {saved.at("pc").number(),
          saved.at("sp").number(),
          saved.at("regs")[29].number(),
          plain_code_address(saved.at("regs")[30].number()),
          {saved.at("orig_x0").number(), saved.at("regs")[1].number(), saved.at("regs")[2].number(),
           saved.at("regs")[3].number()}};
}

std::uint64_t plain_code_address(std::uint64_t address) {
  return address & ((1ULL << 48) - 1);
}

// The last four bytes must be one of the two call instructions, BL or BLR.
bool ends_in_call(std::uint64_t bytes) {
  const auto last = static_cast<std::uint32_t>(bytes >> 32);
  return (last & 0xfc00'0000) == 0x9400'0000 || (last & 0xffff'fc1f) == 0xd63f'0000;
}

KernelRegisters switched_out_registers(const Memory& /*memory*/, const Object& task) {
  const Object saved = task.at("thread.cpu_context");
  return {plain_kernel_address(saved.at("pc").number()), saved.at("sp").number(),
          saved.at("fp").number()};
}

std::uint64_t plain_kernel_address(std::uint64_t address) {
  return address | ~plain_code_address(~0ULL);
}

std::string_view syscall_entered_by(std::string_view function) {
  for (const std::string_view prefix : {"__arm64_sys_", "__arm64_compat_sys_"}) {
    if (function.starts_with(prefix)) return function.substr(prefix.size());
  }
  return {};
}

bool dispatches_syscalls(std::string_view function) {
  return function == "invoke_syscall";
}

std::int64_t preempt_count_from_run_queue(const Types& types) {
  const auto queue = types.find_struct("rq");
  const auto running = queue ? queue->member("curr") : std::nullopt;
  return running ? static_cast<std::int64_t>(running->offset) : 0;
}

// On arm64 a virtual machine spins in the same way as a physical one, so its waits are traced.
bool hypervisor_hides_spinlocks(const SymbolTable& /*symbols*/) {
  return false;
}

bool kernel_hides_spinlocks(const Memory& /*memory*/, const SymbolTable& /*symbols*/) {
  return false;
}

}  // namespace lockblame::bpf::arch
