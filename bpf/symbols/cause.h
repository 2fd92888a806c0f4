// Works out what a sleeping task is waiting for, from its kernel stack and its state.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bpf/symbols/stack.h"
#include "output/event/causes.h"

namespace lockblame::bpf {

struct Diagnosis {
  event::CauseKind kind;
  // If the sleeping task holds a lock that others wait for, this is reported as what the holder is
  // doing, such as I/O or reclaim. With kNone, the task's state in the scheduler is reported
  // instead.
  event::State state;
  std::string function;
  bool is_timed = false;    // the sleep ends on a timer, so it is never a hang
  bool is_a_pause = false;  // the kernel slows the task with many such sleeps in a row
  bool is_writing = false;  // a wait for a disk is for a write rather than for a read
  bool is_over_memory_high = false;
  bool is_kept_by_a_server = false;  // it waits for a file lock that a file server grants
};

struct Symptoms {
  unsigned sleep_flags = 0;  // lb_sleep_flags bits
  bool is_kernel_thread = false;
  std::string_view filesystem;
};

// Gives the cause of a task's sleep. The result is empty if the task is not blocked: it is idle, or
// waits for work.
std::optional<Diagnosis> diagnose(const Stack& stack, const Symptoms& symptoms);

}  // namespace lockblame::bpf
