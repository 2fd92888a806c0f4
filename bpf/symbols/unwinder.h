// Unwinds the kernel stack of a task that is not running, by reading memory. It is for Linux 6.1,
// where the agent can have the kernel unwind only the tasks in the agent's own pid namespace.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <linux/types.h>

#include "bpf/arch/arch.h"
#include "bpf/symbols/catalog.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// Unwinds by the kernel's ORC tables where there are any, and by frame pointers otherwise. It
// caches the modules' tables, so make a new Unwinder whenever a module has been loaded or unloaded.
class Unwinder {
 public:
  Unwinder(const Memory& memory, const Catalog& catalog);

  // The return addresses on the task's stack, innermost first. The scheduler's own functions are
  // left out, as they are when the kernel unwinds a task.
  std::vector<__u64> frames_of(Address task, Address stack_end);

 private:
  // One entry of the kernel's ORC table, the data by which x86-64 kernels unwind their stacks. For
  // one stretch of code it says where the calling function's stack frame is. The fields match the
  // kernel's own layout up to Linux 6.2.
  struct OrcRule {
    std::int16_t stack_offset = 0;
    std::int16_t frame_offset = 0;
    std::uint8_t stack_base : 4 = 0;
    std::uint8_t frame_base : 4 = 0;
    std::uint8_t kind : 2 = 0;
  };

  // The addresses of two parallel arrays of `count` entries. `places` is sorted, and has the code
  // address from which each entry of `rules` applies.
  struct OrcTable {
    Address places = 0;
    Address rules = 0;
    std::size_t count = 0;
  };

  [[nodiscard]] Address place_in(const OrcTable& table, std::size_t index) const;
  OrcRule rule_at(Address code);
  std::optional<arch::KernelRegisters> caller_of(const arch::KernelRegisters& callee,
                                                 Address stack_end);

  const Memory& memory_;
  const Catalog& catalog_;
  std::vector<OrcTable> tables_;  // the kernel's, then each module's
  std::unordered_map<Address, OrcRule> rules_;
};

}  // namespace lockblame::bpf
