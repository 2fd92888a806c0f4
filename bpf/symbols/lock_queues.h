// Finds the lock of a task whose wait began before the probes were there to see it.
#pragma once

#include <map>
#include <set>

#include "bpf/symbols/awaited.h"

namespace lockblame::bpf {

struct AwaitedLock {
  Address address = 0;  // 0 if no lock was found
  unsigned flags = 0;
};

// A lock's queue is a list whose entries are on its waiters' stacks. Kernel stacks are mapped in
// the same region as devices' registers, which are unsafe to read. So a link is followed only if it
// points into the stack of one of the given sleepers.
class LockQueues {
 public:
  LockQueues(const Places& places, const Memory& all, std::span<const lb_sleeper> sleepers);

  // Finds a lock whose address is on the task's stack, and whose queue contains the task.
  AwaitedLock lock_of(const StackWords& stack);

 private:
  struct Shape;

  [[nodiscard]] const lb_sleeper* sleeper_with(Address in_its_stack) const;
  const std::set<Address>& waiters_of(Address lock, const Shape& shape);

  const Places& places_;
  const Memory& all_;
  std::map<Address, const lb_sleeper*> by_stack_end_;
  std::map<std::pair<Address, std::string_view>, std::set<Address>> queues_;
};

}  // namespace lockblame::bpf
