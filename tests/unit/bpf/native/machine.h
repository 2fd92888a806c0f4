// Fires the probes as a kernel would, and reads them as the agent does.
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
  // Two arguments, a system call, the place in its program, and the third and fourth arguments.
  std::array<__u64, 7> registers{};
  __u32 cpu = 0;

  [[nodiscard]] __u64 id() const { return node.id; }
  [[nodiscard]] long address() const { return reinterpret_cast<long>(&task); }
};

// Time by the holder's cgroup. 0 is nobody.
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
  // The same, before the agent comes to empty the CPU's rows.
  static void end_and_leave_rows(Thread& waiter, void* lock, int result = 0);
  // `function` is what the waker's stack shows.
  void wake(Thread& waker, Thread& sleeper, std::string_view function);
  void wake_from_interrupt(Thread& interrupted, Thread& sleeper, std::string_view function);
  void put_deep_in_stacks(std::string_view function);
  static void sleep(Thread& thread, unsigned state = kUninterruptible);
  // The probe alone: the kernel changes the sleeper's state only a moment later.
  void begin_to_wake(Thread& waker, Thread& sleeper, std::string_view function);
  // Of the time since its wake-up, the scheduler counts only `cpu_delay`.
  static void run_after(Thread& thread, __u64 cpu_delay);

  // What the agent does ten times a second, and at a window's end.
  const lb_inspection& look(const Thread& waiter, bool settle = false,
                            std::initializer_list<const Thread*> proved_readers = {});

  // What was charged to this waiter since the last call.
  Charges take_charges(const Thread& waiter);
  // The part of that which had no holder, by its reason, since the start.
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
