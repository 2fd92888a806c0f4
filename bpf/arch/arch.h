// What the agent must know about the processor. x86.cpp and arm64.cpp each implement this header,
// apart from describe_syscalls(), which they share in syscalls.cpp.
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

// Lists the addresses at which the kernel may keep its array of struct page and its linear map of
// RAM, the likeliest first. `any_task` is the address of any task_struct, and `any_page` is the
// address of any struct page. find_page_map() tests the guesses.
std::vector<PageMap> page_map_guesses(std::uint64_t any_task, std::uint64_t any_page,
                                      std::uint64_t page_struct_size, std::uint64_t ram_bytes);

// Whether the address is in the kernel's own code or data. No device is mapped there, so such an
// address is safe to read.
bool is_in_kernel_image(std::uint64_t address, const SymbolTable& symbols);

// The virtual address at which the kernel maps physical address 0 is a multiple of
// physical_base_alignment().
std::uint64_t physical_base_alignment();
std::vector<int> page_table_depths();

// Translates a program's address into a physical address by following its page tables. The result
// is empty if that page is not in RAM now. `table` is the kernel's address for the top page table.
std::optional<std::uint64_t> physical_address(const Memory& ram, const Paging& paging,
                                              std::uint64_t table, std::uint64_t address);

struct UserRegisters {
  std::uint64_t code = 0;
  std::uint64_t stack = 0;
  std::uint64_t frame = 0;
  std::uint64_t link = 0;  // the link register on arm64, which has a return address; 0 on x86-64
  std::array<std::uint64_t, 4> arguments{};  // the first few of its system call
};

// Reads a program's registers from the pt_regs that the kernel saved. All are 0 for a 32-bit
// program.
UserRegisters user_registers(const Object& saved);
// Removes the signature that some processors put in a return address, as arm64 does with pointer
// authentication.
std::uint64_t plain_code_address(std::uint64_t address);
// Whether these eight bytes of code end in a call instruction. Given the bytes just before an
// address, this tells whether that address can be a return address.
bool ends_in_call(std::uint64_t bytes);

struct KernelRegisters {
  std::uint64_t code = 0;
  std::uint64_t stack = 0;
  std::uint64_t frame = 0;
};

// The registers with which a task that is not running will resume. Unwinding its kernel stack
// starts from them. `task` is its task_struct.
KernelRegisters switched_out_registers(const Memory& memory, const Object& task);
// As plain_code_address(), for a return address in the kernel.
std::uint64_t plain_kernel_address(std::uint64_t address);

// The name of the system call that this kernel function is the entry point of: "read" for
// "__x64_sys_read". It is empty for any other function.
std::string_view syscall_entered_by(std::string_view function);
bool dispatches_syscalls(std::string_view function);
// Sets each system call's lb_call_trait bits, by its number.
void describe_syscalls(std::span<std::uint8_t> traits);

// The distance in bytes from a CPU's run queue to the place where the probes look for the preempt
// count. On x86-64 that place is the count itself. On arm64 it is the pointer to the running task,
// because the task has the count. The result is 0 if the distance is unknown.
std::int64_t preempt_count_from_run_queue(const Types& types);

// Whether spinlock waits are invisible on this machine. A virtual machine without paravirtual
// spinlocks spins in a way that has no tracepoint. hypervisor_hides_spinlocks() infers the answer
// from what the hypervisor offers, and needs no privilege. kernel_hides_spinlocks() reads the
// kernel's actual choice from its memory, and so is more reliable.
bool hypervisor_hides_spinlocks(const SymbolTable& symbols);
bool kernel_hides_spinlocks(const Memory& memory, const SymbolTable& symbols);

}  // namespace lockblame::bpf::arch
