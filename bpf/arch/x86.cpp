// All that the agent assumes of x86-64.
#include <cpuid.h>

#include <array>
#include <string>

#include "bpf/arch/arch.h"
#include "bpf/symbols/kallsyms.h"
#include "bpf/symbols/object.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf::arch {

std::uint64_t page_size() {
  return 4096;
}

std::uint64_t physical_base_alignment() {
  return 1ULL << 30;
}

// KASLR moves the linear map and the array of struct page independently, each by a multiple of 1
// GiB. So the guesses go outwards from the known task and page, 1 GiB of RAM at a time.
std::vector<PageMap> page_map_guesses(std::uint64_t any_task, std::uint64_t any_page,
                                      std::uint64_t page_struct_size, std::uint64_t ram_bytes) {
  // Physical memory has holes: some machines start half of theirs at 1 TiB.
  constexpr std::uint64_t kWidestHole = 2ULL << 40;
  const std::uint64_t alignment = physical_base_alignment();
  const std::uint64_t reach = (kWidestHole + 2 * ram_bytes) / alignment * alignment;
  const std::uint64_t step = alignment / page_size() * page_struct_size;
  const Address linear = any_task - any_task % alignment;
  const Address origin = any_page - any_page % alignment - linear / page_size() * page_struct_size;
  std::vector<PageMap> guesses;
  for (std::uint64_t distance = 0; distance < reach / alignment; ++distance) {
    guesses.push_back({origin + distance * step, linear - reach, 2 * reach});
    guesses.push_back({origin - (distance + 1) * step, linear - reach, 2 * reach});
  }
  return guesses;
}

std::vector<int> page_table_depths() {
  return {4, 5};
}

std::optional<std::uint64_t> physical_address(const Memory& ram, const Paging& paging,
                                              std::uint64_t table, std::uint64_t address) {
  constexpr std::uint64_t kPresent = 1;
  constexpr std::uint64_t kForUser = 4;
  constexpr std::uint64_t kHuge = 0x80;
  constexpr std::uint64_t kFrameBits = 0x000f'ffff'ffff'f000;
  const int top_shift = 12 + 9 * (paging.depth - 1);
  if (address >> (top_shift + 8) != 0) return std::nullopt;
  for (int shift = top_shift;; shift -= 9) {
    const std::uint64_t entry = ram.number(table + 8 * (address >> shift & 511));
    if ((entry & (kPresent | kForUser)) != (kPresent | kForUser)) return std::nullopt;
    const std::uint64_t within = (1ULL << shift) - 1;
    if (shift == 12 || (entry & kHuge) != 0)
      return (entry & kFrameBits & ~within) | (address & within);
    table = paging.physical_base + (entry & kFrameBits);
  }
}

UserRegisters user_registers(const Object& saved) {
  constexpr std::uint16_t kSegmentOf64BitCode = 0x33;
  if (static_cast<std::uint16_t>(saved.at("cs").number()) != kSegmentOf64BitCode) return {};
  return {saved.at("ip").number(),
          saved.at("sp").number(),
          saved.at("bp").number(),
          0,
          {saved.at("di").number(), saved.at("si").number(), saved.at("dx").number(),
           saved.at("r10").number()}};
}

std::uint64_t plain_code_address(std::uint64_t address) {
  return address;
}

// A direct call is five bytes long and starts with e8. A call through a program's table of imported
// functions is six bytes long and starts with ff 15.
bool ends_in_call(std::uint64_t bytes) {
  return (bytes >> 24 & 0xff) == 0xe8 || (bytes >> 16 & 0xffff) == 0x15ff;
}

// A context switch leaves six registers on the task's stack, just below its return address. The
// frame pointer is pushed first, so it lies next to the return address.
KernelRegisters switched_out_registers(const Memory& memory, const Object& task) {
  constexpr Address kWord = sizeof(Address);
  const Address top = task.at("thread.sp").number();
  return {memory.number(top + 6 * kWord), top + 7 * kWord, memory.number(top + 5 * kWord)};
}

std::uint64_t plain_kernel_address(std::uint64_t address) {
  return address;
}

// x86-64 keeps the kernel's image and its modules in this fixed range, so no symbols are needed.
bool is_in_kernel_image(std::uint64_t address, const SymbolTable& /*symbols*/) {
  return address >= 0xffffffff80000000 && address < 0xfffffffffe000000;
}

std::string_view syscall_entered_by(std::string_view function) {
  for (const std::string_view prefix : {"__x64_sys_", "__ia32_sys_", "__ia32_compat_sys_"}) {
    if (function.starts_with(prefix)) return function.substr(prefix.size());
  }
  return {};
}

bool dispatches_syscalls(std::string_view function) {
  return function == "do_syscall_64";
}

std::int64_t preempt_count_from_run_queue(const Types& types) {
  auto count = types.per_cpu_variable("__preempt_count");
  if (const auto hot = types.per_cpu_variable("pcpu_hot")) {  // 6.2 to 6.14
    count = hot->type.member("preempt_count");
    if (count) count->offset += hot->offset;
  }
  const auto queue = types.per_cpu_variable("runqueues");
  return count && queue ? static_cast<std::int64_t>(count->offset - queue->offset) : 0;
}

bool hypervisor_hides_spinlocks(const SymbolTable& symbols) {
  constexpr unsigned kUnderHypervisor = 1U << 31;
  constexpr unsigned kHypervisorLeaf = 0x40000000;
  constexpr unsigned kKvmUnhalt = 1U << 7;
  constexpr unsigned kKvmDedicatedCpus = 1;
  std::array<unsigned, 4> words{};
  auto& [a, b, c, d] = words;
  __cpuid(1, a, b, c, d);
  if ((c & kUnderHypervisor) == 0) return false;
  if (symbols.spinning() == SymbolTable::Spinning::kAlwaysQueued) return false;
  if (symbols.spinning() == SymbolTable::Spinning::kUnqueuedInGuests) return true;
  __cpuid(kHypervisorLeaf, a, b, c, d);
  const std::string vendor(reinterpret_cast<const char*>(&words[1]), 3 * sizeof(unsigned));
  if (vendor.starts_with("XenVMM") || vendor == "Microsoft Hv") return false;
  if (!vendor.starts_with("KVM")) return true;
  __cpuid(kHypervisorLeaf + 1, a, b, c, d);
  return (a & kKvmUnhalt) == 0 && (d & kKvmDedicatedCpus) == 0;
}

bool kernel_hides_spinlocks(const Memory& memory, const SymbolTable& symbols) {
  const Address key = symbols.address_of("virt_spin_lock_key");
  std::byte any{};
  if (key == 0 || !memory.read(key, {&any, 1})) return hypervisor_hides_spinlocks(symbols);
  // virt_spin_lock_key is the static key that makes a guest spin without a queue, which has no
  // tracepoint. On Hyper-V it stays on even with paravirtual spinlocks, which ignore it and are
  // traced. So the key counts only if those are not in use, which shows in their hash table,
  // pv_lock_hash, not being allocated.
  const Address table = symbols.address_of("pv_lock_hash");
  const bool paravirtual = table != 0 && memory.number(table) != 0;
  return !paravirtual && memory.number(key, sizeof(int)) != 0;
}

}  // namespace lockblame::bpf::arch
