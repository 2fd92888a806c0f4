// Tests which futex waits count as waits for a program's mutex, which of several processes is named
// as a holder, and how a file server's name is taken from a mount.
#include <gmock/gmock.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include "bpf/symbols/mutexes.h"
#include "bpf/symbols/served_mounts.h"
#include "bpf/tracer/blockers/holder_choice.h"

namespace lockblame::bpf {
namespace {

// The thread that owns the mutex for which a futex call waits, or nothing if the call is not a wait
// for a mutex. `words` is the program's memory from address 0, and words[1] is the futex.
std::optional<std::uint32_t> owner_in(std::uint32_t operation, std::uint32_t value,
                                      const std::vector<std::uint32_t>& words) {
  const auto mutex = awaited_mutex({4, operation, value}, [&](std::uint64_t address) {
    return address / 4 < words.size() ? words[address / 4] : 0;
  });
  return mutex ? std::optional(mutex->owner) : std::nullopt;
}

constexpr std::uint32_t kWaitersAndThread42 = FUTEX_WAITERS | 42;

TEST(Mutexes, TheOwnerIsReadFromEachKindThatRecordsOne) {
  EXPECT_EQ(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 2, 0, 42, 1, 0}), 42) << "glibc, plain";
  EXPECT_EQ(owner_in(FUTEX_WAIT, 2, {0, 2, 3, 42, 1, 129}), 42) << "glibc, recursive and shared";
  EXPECT_EQ(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 2, 0, 0, 1, 0}), 0) << "between two owners";
  EXPECT_EQ(owner_in(FUTEX_WAIT, kWaitersAndThread42, {0, kWaitersAndThread42, 1, 42, 1, 144}), 42)
      << "glibc, robust";
  EXPECT_EQ(owner_in(FUTEX_WAIT_PRIVATE, kWaitersAndThread42, {1, kWaitersAndThread42, 1}), 42)
      << "musl, recursive";
  EXPECT_EQ(owner_in(FUTEX_LOCK_PI_PRIVATE, 0, {0, kWaitersAndThread42}), 42);
}

TEST(Mutexes, WaitsThatOnlyLookLikeOneAreIdle) {
  EXPECT_FALSE(owner_in(FUTEX_WAIT_BITSET_PRIVATE, 2, {0, 2, 0, 42, 1, 0})) << "a condition";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 0, {0, 0, 0, 42, 1, 0})) << "an idle thread of Go";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 2, 0, 1, 0, 0})) << "an arena of malloc";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 2, 1, 0x6c0, 0x7f12, 0})) << "a stream of stdio";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 2, 0, 0, 0, 0})) << "a condition of musl";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 0x80000010, {0, 0x80000010, 1})) << "musl, plain";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 2, {0, 1, 0, 42, 1, 0})) << "it has changed since";
  EXPECT_FALSE(owner_in(FUTEX_WAIT_PRIVATE, 2, {})) << "its page is swapped out";
}

lb_task_facts process_in(std::uint64_t cgroup, std::uint32_t pid,
                         std::uint32_t syscall = SYS_read) {
  return {.actor = {.cgroup = cgroup},
          .process = {.pid = pid},
          .syscall = syscall,
          .threads = 1,
          .state = LB_SLEEPING};
}

HolderChoice choice_among(std::vector<lb_task_facts> processes) {
  return choose_holder(std::move(processes), [](std::uint64_t cgroup) { return cgroup / 10; });
}

TEST(HolderChoice, SeveralWorkloadsLeaveNobodyNamed) {
  const HolderChoice choice = choice_among({process_in(10, 5), process_in(20, 6)});
  EXPECT_FALSE(choice.holder);
  EXPECT_EQ(choice.reason, Reason::kShared);
  EXPECT_EQ(choice_among({}).reason, Reason::kUnseen);
}

TEST(HolderChoice, SystemdAndAWaitingShellArePassedOver) {
  const HolderChoice choice =
      choice_among({process_in(90, 1), process_in(10, 5, SYS_wait4), process_in(11, 6)});
  ASSERT_TRUE(choice.holder);
  EXPECT_EQ(choice.holder->facts.process.pid, 6);
  EXPECT_TRUE(choice.holder->is_exact);
  EXPECT_EQ(choice_among({process_in(90, 1)}).holder.value().facts.process.pid, 1);
}

TEST(HolderChoice, NoChainGoesOnThroughOneOfSeveralWorkers) {
  EXPECT_FALSE(choice_among({process_in(10, 5), process_in(10, 6)}).holder.value().is_exact);
}

TEST(Servers, AreTakenFromTheSourceOfTheMount) {
  EXPECT_EQ(server_in_source("files.example.com:/export/a"), "files.example.com");
  EXPECT_EQ(server_in_source("[fd00::1]:/export"), "[fd00::1]");
  EXPECT_EQ(server_in_source("//10.0.0.7/share"), "10.0.0.7");
  EXPECT_EQ(server_in_source("10.0.0.1:6789,10.0.0.2:6789:/volumes"),
            "10.0.0.1:6789,10.0.0.2:6789");
  EXPECT_EQ(server_in_source("admin@4b5c.cephfs=/"), "admin@4b5c.cephfs");
  EXPECT_EQ(server_in_source("hostshare"), "hostshare");
}

}  // namespace
}  // namespace lockblame::bpf
