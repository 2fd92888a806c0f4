// Tests the BPF programs that find threads by walking the kernel's radix tree of thread ids.
#include <gmock/gmock.h>

#include <linux/futex.h>
#include <sys/syscall.h>

#include <span>

#include "bpf/arch/arch.h"
#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

class Scan : public testing::Test, public Machine {
 protected:
  Scan() { layout.thread_tree = reinterpret_cast<__u64>(&root_); }

  // Adds a thread with the id `tid`, and enters it in the made-up radix tree, which has four
  // levels.
  Thread& add_thread_with_id(__u32 tid) {
    Thread& thread = add_thread();
    thread.task.pid = static_cast<int>(tid);
    *slot_of(tid) = &ids_.emplace_back(pid{.tasks = {{thread.task.pid_links}}});
    return thread;
  }

  void add_id_without_a_task(__u32 tid) { *slot_of(tid) = &ids_.emplace_back(); }

  std::vector<__u32> sleepers() {
    std::vector<__u32> found;
    scan = {.sought = LB_SLEEPERS};
    for (runs = 0; scan.next_tid != LB_NO_MORE_THREADS; ++runs) {
      lb_scan(nullptr);
      for (const lb_sleeper& each : std::span(scan.found, scan.count))
        found.push_back(each.sleep.tid);
    }
    return found;
  }

  int runs = 0;

 private:
  void** slot_of(__u32 tid) {
    constexpr std::ptrdiff_t kTag = 2;
    void** slot = &root_;
    for (int shift = 18; shift >= 0; shift -= 6) {
      if (*slot == nullptr) {
        xa_node& node = nodes_.emplace_back(xa_node{.shift = static_cast<unsigned char>(shift)});
        *slot = reinterpret_cast<char*>(&node) + kTag;
      }
      slot =
          &reinterpret_cast<xa_node*>(static_cast<char*>(*slot) - kTag)->slots[tid >> shift & 63];
    }
    return slot;
  }

  void* root_ = nullptr;
  std::deque<xa_node> nodes_;
  std::deque<pid> ids_;
};

TEST_F(Scan, FindsEverySleeperHoweverFarApartTheirIdsAre) {
  const std::vector<__u32> tids{1, 63, 64, 4095, 4096, 70'000, 262'143, 262'144, (1 << 22) - 1};
  for (const __u32 tid : tids) sleep(add_thread_with_id(tid));
  add_thread_with_id(500);
  add_id_without_a_task(501);
  EXPECT_EQ(sleepers(), tids);
  EXPECT_LE(runs, 4);
}

TEST_F(Scan, LeavesOutThoseThatWaitForALock) {
  mutex lock{};
  Thread& waiter = add_thread_with_id(7);
  begin(waiter, &lock, LB_MUTEX);
  sleep(waiter);
  EXPECT_THAT(sleepers(), testing::IsEmpty());
}

TEST_F(Scan, FindsAWaitForAMutexAmongIdleFutexWaits) {
  constexpr unsigned kInterruptible = 1;
  bpf::arch::describe_syscalls(config.call_traits);
  const auto wait = [this](__u32 tid, __u64 operation, __u64 value, __u64 timeout) {
    Thread& thread = add_thread_with_id(tid);
    thread.registers = {0, operation, SYS_futex, 0, 0, value, timeout};
    sleep(thread, kInterruptible);
  };
  wait(1, FUTEX_WAIT_PRIVATE, 2, 0);
  wait(2, FUTEX_WAIT_PRIVATE, 2, 0x7000);
  wait(3, FUTEX_WAIT_PRIVATE, 0, 0);
  wait(4, FUTEX_WAIT_BITSET_PRIVATE, 2, 0);
  wait(5, FUTEX_LOCK_PI_PRIVATE, 0, 0);
  EXPECT_THAT(sleepers(), testing::ElementsAre(1, 5));
}

TEST_F(Scan, FindsAnIdleSleepOnlyInATaskThatIsExiting) {
  constexpr unsigned kIdle = 0x402;
  constexpr unsigned kExiting = 4;
  sleep(add_thread_with_id(1), kIdle);
  Thread& exiting = add_thread_with_id(2);
  exiting.task.flags = kExiting;
  sleep(exiting, kIdle);
  EXPECT_THAT(sleepers(), testing::ElementsAre(2));
}

TEST_F(Scan, FindsOneThreadByItsId) {
  Thread& thread = add_thread_with_id(70'000);
  dentry folder{};
  nameidata lookup{{&folder}};
  thread.task.nameidata = &lookup;
  sleep(thread);
  for (__u64 tid : {70'001, 6, 1 << 25}) EXPECT_FALSE(lb_examine(&tid));
  __u64 tid = 70'000;
  thread.task.__state = 0;
  EXPECT_TRUE(lb_examine(&tid));
  EXPECT_EQ(query.task.cgroup, thread.id());
}

}  // namespace
}  // namespace lockblame::simulated
