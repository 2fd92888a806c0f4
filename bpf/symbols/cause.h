// What a sleeping task is waiting for, by its stack and its state.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bpf/symbols/stack.h"
#include "output/event/causes.h"

namespace lockblame::bpf {

struct Diagnosis {
  event::CauseKind kind;
  event::State state;  // of a holder that sleeps there; none if the scheduler's is right
  std::string function;
  bool is_timed = false;    // it ends by itself, and so is no hang
  bool is_a_pause = false;  // the kernel slows the task down by such sleeps, one after another
  bool is_writing = false;  // if it waits for a disk, that is for a write rather than for a read
  bool is_over_memory_high = false;
  bool is_kept_by_a_server = false;  // it waits for a file lock that a file server grants
};

struct Symptoms {
  unsigned sleep_flags = 0;  // lb_sleep_flags bits
  bool is_kernel_thread = false;
  std::string_view filesystem;
};

// Empty if the task is not blocked: it is idle, or waits for work.
std::optional<Diagnosis> diagnose(const Stack& stack, const Symptoms& symptoms);

}  // namespace lockblame::bpf
