// Reads the owner of a program's own mutex from that program's memory. The program can write
// anything there, so the answer is only a claim, which must never be used to name another workload.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace lockblame::bpf {

// The first three arguments of a call to futex().
struct FutexCall {
  std::uint64_t address = 0;
  std::uint32_t operation = 0;
  std::uint32_t value = 0;
};

struct AwaitedMutex {
  std::uint32_t owner = 0;  // a thread's id in the waiter's pid namespace, or 0 between two owners
  bool is_private = false;  // no other process can use it
  bool inherits_priority = false;
};

// Gives the 32 bits at an address in the program, or 0 if they cannot be read.
using ReadUserWord = std::function<std::uint32_t(std::uint64_t address)>;

// Reads the mutex that a futex() call waits on. The result is empty unless the memory looks like a
// locked mutex that records its owner. That check is needed because idle threads make similar
// calls, for example on musl's condition variables and on the locks inside malloc.
std::optional<AwaitedMutex> awaited_mutex(const FutexCall& call, const ReadUserWord& read);

}  // namespace lockblame::bpf
