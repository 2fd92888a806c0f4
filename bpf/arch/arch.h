// What the agent must know of the processor. One file beside this defines it for each architecture.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace lockblame::bpf {
class Memory;
class Object;
class SymbolTable;
class Types;
struct PageMap;
struct Paging;
}  // namespace lockblame::bpf

namespace lockblame::bpf::arch {

std::uint64_t page_size();

// Where the kernel may keep its pages, the likeliest first, given any task and any struct page.
std::vector<PageMap> page_map_guesses(std::uint64_t any_task, std::uint64_t any_page,
                                      std::uint64_t page_struct_size, std::uint64_t ram_bytes);

// No device is mapped there.
bool is_in_kernel_image(std::uint64_t address, const SymbolTable& symbols);

// The kernel maps physical memory from a multiple of this.
std::uint64_t physical_base_alignment();
std::vector<int> page_table_depths();

// Where a user address is in physical memory, or nothing if it is not in RAM now. `table` is the
// top page table.
std::optional<std::uint64_t> physical_address(const Memory& ram, const Paging& paging,
                                              std::uint64_t table, std::uint64_t address);

struct UserRegisters {
  std::uint64_t code = 0;
  std::uint64_t stack = 0;
  std::uint64_t frame = 0;
  std::uint64_t link = 0;  // where a call leaves its return address, if not on the stack
  std::array<std::uint64_t, 4> arguments{};  // the first few of its system call
};

// From a pt_regs. All are 0 for a 32-bit program.
UserRegisters user_registers(const Object& saved);
// Without the signature that some processors put in a return address.
std::uint64_t plain_code_address(std::uint64_t address);
// Whether these eight bytes of code end in a call.
bool ends_in_call(std::uint64_t bytes);

struct KernelRegisters {
  std::uint64_t code = 0;
  std::uint64_t stack = 0;
  std::uint64_t frame = 0;
};

// Where a task_struct that is not running goes on when it next does.
KernelRegisters switched_out_registers(const Memory& memory, const Object& task);
// As plain_code_address(), for a return address in the kernel.
std::uint64_t plain_kernel_address(std::uint64_t address);

// The system call that a function is the entry of, or nothing.
std::string_view syscall_entered_by(std::string_view function);
bool dispatches_syscalls(std::string_view function);
// Sets each system call's lb_call_trait bits, by its number.
void describe_syscalls(std::span<std::uint8_t> traits);

// The distance from a CPU's run queue to its preempt count, or to its pointer to the task that has
// the count. 0 if that is unknown.
std::int64_t preempt_count_from_run_queue(const Types& types);

// Without a hypervisor's help a guest spins in a way that has no tracepoint. The first of these
// needs no privilege, and the second is the better witness.
bool hypervisor_hides_spinlocks(const SymbolTable& symbols);
bool kernel_hides_spinlocks(const Memory& memory, const SymbolTable& symbols);

}  // namespace lockblame::bpf::arch
