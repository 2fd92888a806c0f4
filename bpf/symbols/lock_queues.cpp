#include "bpf/symbols/lock_queues.h"

#include <array>

namespace lockblame::bpf {

struct LockQueues::Shape {
  std::string_view slow_path;
  unsigned flags;
  std::string_view lock;
  std::string_view first_link;  // leads to the first waiter; Linux 7.3 has `first_waiter` instead
  std::string_view waiter;
  std::string_view link;
  std::string_view task;
};

LockQueues::LockQueues(const Places& places, const Memory& all,
                       std::span<const lb_sleeper> sleepers)
    : places_(places), all_(all) {
  for (const lb_sleeper& sleeper : sleepers) by_stack_end_.emplace(sleeper.stack_to, &sleeper);
}

const lb_sleeper* LockQueues::sleeper_with(Address in_its_stack) const {
  const auto found = by_stack_end_.upper_bound(in_its_stack);
  const bool is_inside = found != by_stack_end_.end() && in_its_stack >= found->second->stack_from;
  return is_inside ? found->second : nullptr;
}

const std::set<Address>& LockQueues::waiters_of(Address lock, const Shape& shape) {
  const auto [entry, is_new] = queues_.try_emplace({lock, shape.lock});
  std::set<Address>& tasks = entry->second;
  if (!is_new) return tasks;
  const Object object = places_.as(shape.lock, lock);
  const bool has_head = !object.at("first_waiter");
  const Object first = object.at(has_head ? shape.first_link : "first_waiter");
  Address link = first.number();
  // `lock` is only a guess, and a pointer into the middle of a lock or into a stack can also lead
  // to a waiter. So the lock must not be in a sleeper's stack, and its first waiter must be. If the
  // queue has a list head, that waiter must also link back to the head.
  if (sleeper_with(lock) != nullptr || sleeper_with(link) == nullptr ||
      (has_head && all_.number(link + sizeof link) != first.address()))
    return tasks;
  while (const lb_sleeper* sleeper = sleeper_with(link)) {
    const Object waiter = places_.containing(shape.waiter, shape.link, link);
    const Address task = all_.number(waiter.at(shape.task).address());
    if (task != sleeper->sleep.task || !tasks.insert(task).second) break;
    link = all_.number(link);
  }
  return tasks;
}

AwaitedLock LockQueues::lock_of(const StackWords& stack) {
  // clang-format off
  static constexpr std::array<Shape, 5> kShapes{{
      {"__mutex_lock", LB_MUTEX, "mutex", "wait_list.next", "mutex_waiter", "list", "task"},
      {"rwsem_down_read_slowpath", LB_READ, "rw_semaphore", "wait_list.next", "rwsem_waiter", "list", "task"},
      {"rwsem_down_write_slowpath", LB_WRITE, "rw_semaphore", "wait_list.next", "rwsem_waiter", "list", "task"},
      {"__percpu_down_read", LB_PERCPU | LB_READ, "percpu_rw_semaphore", "waiters.head.next", "wait_queue_entry", "entry", "private"},
      {"percpu_down_write", LB_PERCPU | LB_WRITE, "percpu_rw_semaphore", "waiters.head.next", "wait_queue_entry", "entry", "private"}}};
  // clang-format on
  // The kernel's unwinder leaves the locks' slow-path functions out of a sleeping task's stack, so
  // their return addresses are looked for among the stack's raw words. Each word that may be a
  // kernel address is then tried as the lock.
  for (const Address code : stack.words) {
    const auto function = places_.catalog().function_at(code);
    for (const Shape& shape : kShapes) {
      if (!function || function->base_name() != shape.slow_path) continue;
      for (const Address word : stack.words) {
        if (static_cast<std::int64_t>(word) < 0 && waiters_of(word, shape).contains(stack.task))
          return {word, shape.flags};
      }
    }
  }
  return {};
}

}  // namespace lockblame::bpf
