#pragma once

#include <span>
#include <vector>

#include "bpf/arch/arch.h"
#include "bpf/symbols/stack_words.h"
#include "bpf/tracer/names.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// A copy of the state and stack of a task that is not running. `frames` is empty if the task was
// running after all, or if its stack could not be unwound.
struct SavedTask {
  std::vector<__u64> frames;
  lb_actor actor{};
  lb_reach reach{};
  lb_call_objects call_objects{};
  lb_sleeper sleeper{};  // `sleeper.sleep.sleep_flags` is 0 if the task is certainly not blocked
  std::vector<__u64> words;
  std::uint64_t limiting_cgroup = 0;
  Address user_registers = 0;
  std::uint64_t switches = 0;

  [[nodiscard]] StackWords stack_words() const { return {actor.task, sleeper.stack_from, words}; }
  [[nodiscard]] Instant asleep_since() const { return Instant(Nanos(sleeper.sleep.start)); }
};

// Copies a thread's state and stack. `tid` is its id in the host's pid namespace.
SavedTask saved_task(const Probes& probes, const Names& names, std::uint32_t tid);

// Returns the task's user-mode registers, as they were saved when it entered the kernel.
arch::UserRegisters user_registers_of(const Probes& probes, const Names& names,
                                      const SavedTask& task);

// Whether the task has been on a CPU, or has ended, since it was saved.
bool has_run_since(const Probes& probes, const SavedTask& task);

// Whether saved_task() can unwind tasks outside the agent's own pid namespace.
bool can_unwind_any_task(const Probes& probes, const Names& names);

}  // namespace lockblame::bpf
