#include "tests/unit/bpf/native/machine.h"

#include <algorithm>
#include <array>
#include <span>
#include <sstream>
#include <utility>

#include "bpf/symbols/stack.h"
#include "bpf/tracer/row_drain.h"

namespace lockblame::simulated {
namespace {

constexpr __u64 kFirstCgroup = 100;
constexpr __u64 kSchedulerClockLag = 777 * kMs;

constexpr const char* kFunctions = R"(ffffffff81000000 T _stext
ffffffff81001000 t __mutex_unlock_slowpath
ffffffff81002000 t rwsem_wake
ffffffff81003000 t rwsem_down_read_slowpath
ffffffff81004000 t percpu_rwsem_wake_function
ffffffff81005000 T complete_signal
ffffffff81006000 T up
ffffffff81007000 T rcuwait_wake_up
ffffffff81008000 T thaw_super
ffffffff81009000 T _etext
)";

void switch_to(Thread& thread) {
  native.current = native.processors[thread.cpu].queue.curr = &thread.task;
  native.cpu = thread.cpu;
}

}  // namespace

Machine::Machine() {
  native_reset();
  native.now = 1000 * kMs;
  clocks.attached_at = now();
  clocks.readings[0].lag = kSchedulerClockLag;
  std::istringstream listing(kFunctions);
  symbols_ = bpf::SymbolTable::parse(listing).first;
  std::ranges::copy(bpf::unlock_code(symbols_), layout.unlock_code);
}

Thread& Machine::add_thread() {
  const auto number = static_cast<__u32>(threads_.size());
  if (number == NATIVE_CPUS) throw std::length_error("the machine has no more CPUs");
  Thread& thread = threads_.emplace_back();
  thread.cpu = number;
  thread.node.id = kFirstCgroup + number;
  thread.group.kn = &thread.node;
  thread.membership.dfl_cgrp = &thread.group;
  thread.task.cgroups = &thread.membership;
  thread.task.group_leader = &thread.task;
  thread.task.pid = thread.task.tgid = static_cast<int>(thread.node.id);
  thread.task.stack = thread.registers.data();
  thread.queue.rq = &native.processors[number].queue;
  thread.task.se.cfs_rq = &thread.queue;
  run_after(thread, 0);
  return thread;
}

void Machine::begin(Thread& waiter, void* lock, unsigned flags) {
  switch_to(waiter);
  lb_begin(nullptr, lock, flags);
}

void Machine::end_and_leave_rows(Thread& waiter, void* lock, int result) {
  switch_to(waiter);
  lb_end(nullptr, lock, result);
}

void Machine::end(Thread& waiter, void* lock, int result) {
  end_and_leave_rows(waiter, lock, result);
  drain(waiter.cpu);
}

void Machine::begin_to_wake(Thread& waker, Thread& sleeper, std::string_view function) {
  switch_to(waker);
  native.frames[0] = symbols_.functions_named(function).at(0).start + 1;
  lb_wake(nullptr, &sleeper.task);
  native.frames[0] = 0;
}

void Machine::wake(Thread& waker, Thread& sleeper, std::string_view function) {
  begin_to_wake(waker, sleeper, function);
  sleeper.task.__state = 0;
}

void Machine::wake_from_interrupt(Thread& interrupted, Thread& sleeper, std::string_view function) {
  native.processors[interrupted.cpu].preempt_count = 0x10000;
  wake(interrupted, sleeper, function);
  native.processors[interrupted.cpu].preempt_count = 0;
}

void Machine::put_deep_in_stacks(std::string_view function) {
  std::ranges::fill(native.frames, 1);
  std::end(native.frames)[-1] = symbols_.functions_named(function).at(0).start + 1;
}

void Machine::sleep(Thread& thread, unsigned state) {
  thread.task.__state = state;
  thread.task.nvcsw++;
  thread.task.se.exec_start = now() - kSchedulerClockLag;
  thread.task.on_cpu = 0;
}

void Machine::run_after(Thread& thread, __u64 cpu_delay) {
  thread.task.sched_info.run_delay += cpu_delay;
  thread.task.sched_info.last_arrival = now() - kSchedulerClockLag;
  thread.task.on_cpu = 1;
}

const lb_inspection& Machine::look(const Thread& waiter, bool settle,
                                   std::initializer_list<const Thread*> proved_readers) {
  const auto is_its_wait = [&](const lb_wait& wait) {
    return wait.charged != 0 && wait.self.cgroup == waiter.id();
  };
  const auto slot = std::ranges::find_if(native.waits, is_its_wait) - native.waits;
  const bool sleeps = slot < std::ssize(native.waits);
  std::array<__u64, 3> arguments{sleeps ? ~0ULL : waiter.cpu,
                                 sleeps ? static_cast<__u64>(slot) : __u64{LB_IN_TASK}, settle};
  query.inspection = {};
  query.readers = {.seen_at = now()};
  for (const Thread* reader : proved_readers) {
    query.readers.actors[query.readers.count++] = {.task = static_cast<__u64>(reader->address()),
                                                   .cgroup = reader->id(),
                                                   .tid = static_cast<__u32>(reader->task.pid),
                                                   .evidence = LB_BY_STACK};
  }
  lb_inspect(arguments.data());
  const lb_blame& blame = query.inspection.blame;
  for (const lb_share& share : std::span(blame.shares, blame.count)) {
    book(waiter.id(), share.holder, share.due, share.holds);
  }
  return query.inspection;
}

void Machine::drain(__u32 cpu) {
  constexpr std::size_t kTables = std::size_t{2} * LB_LANES;
  bpf::RowDrain rows(std::span(native.cpus).subspan(cpu, 1),
                     std::span(native.row_tables).subspan(kTables * cpu, kTables), native.row_pool);
  for (const lb_row& row : rows.drain()) {
    book(row.key.waiter,
         {.cgroup = row.key.holder,
          .evidence = static_cast<__u8>(row.holder.evidence),
          .reason = row.key.reason},
         row.total, row.holds);
  }
}

void Machine::book(__u64 waiter, const lb_actor& other, __u64 time, const lb_holds& holds) {
  if (time == 0) return;
  if (other.reason != LB_NO_REASON) {
    charges_[waiter][0] += time;
    reasons_[waiter][other.reason] += time;
    return;
  }
  if (other.cgroup == 0) throw std::logic_error("some time has neither a holder nor a reason");
  charges_[waiter][other.cgroup] += time;
  evidence_[other.cgroup] = other.evidence;
  lb_holds& sum = holds_[other.cgroup];
  sum = {sum.count + holds.count, sum.total + holds.total, std::max(sum.max, holds.max)};
}

Charges Machine::take_charges(const Thread& waiter) {
  return std::exchange(charges_[waiter.id()], {});
}

__u32 Machine::evidence_against(const Thread& holder) const {
  return evidence_.at(holder.id());
}

}  // namespace lockblame::simulated
