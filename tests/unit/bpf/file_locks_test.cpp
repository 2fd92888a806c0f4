// The agent reads the kernel's lists of file locks without locking them, so a list can change while
// it is being read.
#include "bpf/symbols/file_locks.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "bpf/symbols/lists.h"
#include "tests/unit/bpf/fake_kernel.h"

namespace lockblame::bpf {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

void link_in_a_ring(FakeMemory& memory, const std::vector<Address>& nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Address next = nodes[(i + 1) % nodes.size()];
    memory.put(nodes[i], next);
    memory.put(next + 8, nodes[i]);
  }
}

TEST(Lists, AreReadWholeOrNotAtAll) {
  FakeMemory memory;
  link_in_a_ring(memory, {0x1000});
  EXPECT_THAT(entries_of_list(memory, 0x1000, 0), Optional(IsEmpty()));
  link_in_a_ring(memory, {0x1000, 0x2000, 0x3000, 0x4000});
  EXPECT_THAT(entries_of_list(memory, 0x1000, 3), Optional(ElementsAre(0x2000, 0x3000, 0x4000)));
  EXPECT_FALSE(entries_of_list(memory, 0x1000, 2));
  // Break the list in four ways. The last entry points back to an earlier entry, holds the poison
  // value of a deleted entry, points to itself, or holds a null pointer.
  for (const Address next : {Address{0x2000}, 0xdead000000000100, Address{0x4000}, Address{0}}) {
    memory.put(0x4000, next);
    EXPECT_FALSE(entries_of_list(memory, 0x1000, 1'000'000'000)) << next;
  }
}

class FileLocks : public testing::Test {
 protected:
  enum : Address { kFile = 0x1000, kInode = 0x2000, kContext = 0x3000, kFirstLock = 0x10000 };
  enum : unsigned { kBlocker = 0, kList = 8, kOwner = 24, kFlags = 32, kType = 36, kPid = 40 };
  enum : unsigned { kOfFile = 48, kStart = 56, kEnd = 64, kPosix = 1 };

  FileLocks() {
    TypeBuilder types;
    const int word = types.string;
    const int list = types.structure("list_head", 16, {});
    const int context = types.structure("file_lock_context", 16, {{"flc_posix", 0, list}});
    const int inode = types.structure("inode", 8, {{"i_flctx", 0, types.pointer(context)}});
    types.structure("file", 8, {{"f_inode", 0, types.pointer(inode)}});
    types.structure("file_lock", 72,
                    {{"fl_blocker", kBlocker, word},
                     {"fl_list", kList, list},
                     {"fl_owner", kOwner, word},
                     {"fl_flags", kFlags, types.integer},
                     {"fl_type", kType, types.integer},
                     {"fl_pid", kPid, types.integer},
                     {"fl_file", kOfFile, word},
                     {"fl_start", kStart, word},
                     {"fl_end", kEnd, word}});
    catalog = catalog_of(types.finish(), "");
    memory.put(kFile, kInode);
    memory.put(kInode, kContext);
  }

  // Adds a granted POSIX lock to the file, and returns the lock's address. `pid` also serves as the
  // lock's `fl_owner`.
  Address grant(std::uint32_t pid, unsigned type, Address start, Address end) {
    const Address lock = kFirstLock + 0x100 * nodes.size();
    for (const auto& [offset, value] : std::map<unsigned, Address>{{kBlocker, 0},
                                                                   {kOwner, pid},
                                                                   {kFlags, kPosix},
                                                                   {kType, type},
                                                                   {kPid, pid},
                                                                   {kOfFile, kFile},
                                                                   {kStart, start},
                                                                   {kEnd, end}})
      memory.put(lock + offset, value);
    nodes.push_back(lock + kList);
    link_in_a_ring(memory, nodes);
    return lock;
  }

  std::vector<std::uint32_t> pids_in_the_way(unsigned type, Address blocker = 0) {
    FileLock request{{kFile, 7, 10, 19, kPosix, type}, 7, blocker};
    std::vector<std::uint32_t> pids;
    for (const FileLock& lock : locks_in_the_way({catalog, memory}, request))
      pids.push_back(lock.pid);
    return pids;
  }

  FakeMemory memory;
  Catalog catalog;
  std::vector<Address> nodes{kContext};
};

TEST_F(FileLocks, OnlyAnotherOwnersOverlappingLockIsInTheWay) {
  grant(1, F_WRLCK, 0, 9);
  grant(2, F_RDLCK, 0, 10);
  grant(7, F_RDLCK, 10, 15);
  grant(3, F_WRLCK, 19, 30);
  EXPECT_THAT(pids_in_the_way(F_WRLCK), ElementsAre(2, 3));
  EXPECT_THAT(pids_in_the_way(F_RDLCK), ElementsAre(3));
}

TEST_F(FileLocks, ALockWhoseMemoryNowServesAnotherFileIsLeftOut) {
  memory.put(0x5000, 0x6000);
  memory.put(grant(1, F_WRLCK, 0, 99) + kOfFile, 0x5000);
  EXPECT_THAT(pids_in_the_way(F_WRLCK), IsEmpty());
}

TEST_F(FileLocks, AListThatLoopsOrIsTooLongLeavesOnlyTheLockThatTheRequestIsUnder) {
  const Address first = grant(1, F_RDLCK, 0, 99);
  const Address second = grant(2, F_RDLCK, 0, 99);
  memory.put(second + kList, first + kList);
  EXPECT_THAT(pids_in_the_way(F_WRLCK), IsEmpty());
  EXPECT_THAT(pids_in_the_way(F_WRLCK, second), ElementsAre(2));
  while (nodes.size() <= kMostLocksOfAFile + 1) grant(3, F_RDLCK, 0, 99);
  EXPECT_THAT(pids_in_the_way(F_WRLCK, second), ElementsAre(2));
}

TEST_F(FileLocks, BlockersThatLoopNameNobody) {
  const Address first = grant(1, F_WRLCK, 0, 99);
  const Address second = grant(2, F_WRLCK, 0, 99);
  memory.put(kContext, 0);
  memory.put(first + kBlocker, second);
  EXPECT_THAT(pids_in_the_way(F_WRLCK, first), ElementsAre(2));
  memory.put(second + kBlocker, first);
  EXPECT_THAT(pids_in_the_way(F_WRLCK, first), IsEmpty());
}

TEST(RamAndStack, NeverReadsPastTheCopyOfTheStack) {
  const FakeMemory ram;
  const std::array<__u64, 2> words{11, 22};
  const RamAndStack memory(ram, {1, 0x8000, words});
  EXPECT_EQ(memory.number(0x8008), 22);
  EXPECT_EQ(memory.number(0x800c), 0);
  EXPECT_EQ(memory.number(0x8010), 0);
  EXPECT_THAT(ram.touched, ElementsAre(0x8010));
}

}  // namespace
}  // namespace lockblame::bpf
