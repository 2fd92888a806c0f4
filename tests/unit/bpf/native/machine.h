// A simulated machine. It calls the probes as a kernel would, and reads their tables as the agent
// does.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string_view>

#include "bpf/symbols/kallsyms.h"
#include "tests/unit/bpf/native/probes.h"

namespace lockblame::simulated {

inline constexpr __u64 kUs = 1000;
inline constexpr __u64 kMs = 1000 * kUs;
inline constexpr unsigned kUninterruptible = 2;

// A thread with a CPU and a cgroup of its own.
struct Thread {
  task_struct task{};
  css_set membership{};
  struct cgroup group{};
  kernfs_node node{};
  cfs_rq queue{};
  // The saved user-mode registers. In order, they are a system call's first and second arguments,
  // its number, two words that say where in the program it was made, and its third and fourth
  // arguments.
  std::array<__u64, 7> registers{};
  __u32 cpu = 0;

  [[nodiscard]] __u64 id() const { return node.id; }
  [[nodiscard]] long address() const { return reinterpret_cast<long>(&task); }
};

// Nanoseconds of waiting, by the id of the cgroup that is blamed for them. The key 0 has the time
// for which no holder is blamed.
using Charges = std::map<__u64, __u64>;

// The probes' tables are global, so there is one machine at a time.
class Machine {
 public:
  Machine();

  Thread& add_thread();
  static __u64 now() { return native.now; }
  static void pass(__u64 time) { native.now += time; }

  static void begin(Thread& waiter, void* lock, unsigned flags);
  void end(Thread& waiter, void* lock, int result = 0);
  // Like end(), but leaves the rows in the probes' tables, as if the agent had not yet come to
  // collect them.
  static void end_and_leave_rows(Thread& waiter, void* lock, int result = 0);
  // `function` is the kernel function that the probe will find on the waker's stack.
  void wake(Thread& waker, Thread& sleeper, std::string_view function);
  void wake_from_interrupt(Thread& interrupted, Thread& sleeper, std::string_view function);
  void put_deep_in_stacks(std::string_view function);
  static void sleep(Thread& thread, unsigned state = kUninterruptible);
  // Runs only the wake-up probe, and leaves the sleeper's state as it is. The kernel too changes
  // that state only a moment after the tracepoint.
  void begin_to_wake(Thread& waker, Thread& sleeper, std::string_view function);
  // The thread gets a CPU. `cpu_delay` is how much of the time since its wake-up the scheduler
  // records as waiting for a CPU, which can be less than all of it.
  static void run_after(Thread& thread, __u64 cpu_delay);

  // Inspects a wait that is still going on, as the agent does ten times a second. With `settle`,
  // the time waited so far is also charged to the holders, as at the end of a window.
  // `proved_readers` are threads whose stacks have shown that they hold the rwsem for reading.
  const lb_inspection& look(const Thread& waiter, bool settle = false,
                            std::initializer_list<const Thread*> proved_readers = {});

  // The time that this thread has waited since the last call, by the holder that is blamed.
  Charges take_charges(const Thread& waiter);
  // All the time that this thread has waited with no holder blamed. The key is not a cgroup here,
  // but the reason why there is no holder, such as LB_UNSEEN. take_charges() does not reset it.
  [[nodiscard]] Charges reasons_of(const Thread& waiter) { return reasons_[waiter.id()]; }
  [[nodiscard]] lb_holds holds_by(const Thread& holder) { return holds_[holder.id()]; }
  [[nodiscard]] __u32 evidence_against(const Thread& holder) const;

 private:
  void drain(__u32 cpu);
  void book(__u64 waiter, const lb_actor& other, __u64 time, const lb_holds& holds);

  bpf::SymbolTable symbols_;
  std::deque<Thread> threads_;
  std::map<__u64, Charges> charges_;
  std::map<__u64, Charges> reasons_;
  std::map<__u64, lb_holds> holds_;
  std::map<__u64, __u32> evidence_;
};

}  // namespace lockblame::simulated
