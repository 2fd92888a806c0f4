#include <gtest/gtest.h>

#include "bpf/probes/tables.h"
#include "bpf/symbols/topology.h"
#include "tests/unit/bpf/fake_kernel.h"

namespace lockblame::bpf {
namespace {

constexpr Address kObject = 0xffff888000100000;
constexpr Address kCache = 0xffff888000200000;
constexpr Address kNode = 0xffffffff82100000;
constexpr unsigned kPageStruct = 64;
constexpr PageMap kPages{
    .page_origin = 0xffffea0000000000 - 0xffff888000000000 / 4096 * kPageStruct,
    .linear_start = 0xffff000000000000,
    .linear_size = 0xc90000000000 + (1 << 30)};
constexpr unsigned kZoneSize = 256;
constexpr unsigned kZoneLock = 64;

const std::string kText =
    "ffffffff81000000 T _stext\nffffffff81000100 T pipe_write\nffffffff81800000 T _etext\n";
const std::string kData =
    kText +
    "ffffffff82000000 D _sdata\nffffffff82000040 d lockdep_key\nffffffff82000040 D cgroup_mutex\n"
    "ffffffff82000080 D init_mm\nffffffff82001000 b wait_table\nffffffff83000000 B _end\n";

std::shared_ptr<const Types> build_types() {
  TypeBuilder b;
  const int list = b.structure("list_head", 16, {});
  b.structure("kmem_cache", 64,
              {{"size", 0, b.integer},
               {"object_size", 4, b.integer},
               {"refcount", 8, b.integer},
               {"name", 16, b.string},
               {"list", 24, list}});
  const int mapping = b.structure("address_space", 64, {{"i_mmap_rwsem", 16, b.rwsem}});
  const int inode = b.structure(
      "inode", 128, {{"i_lock", 4, b.spinlock}, {"i_rwsem", 16, b.rwsem}, {"i_data", 64, mapping}});
  b.structure("shmem_inode_info", 160, {{"vfs_inode", 32, inode}});
  const int lockref = b.structure("lockref", 8, {{"lock", 0, b.spinlock}});
  b.structure("mm_struct", 128, {{"", 0, b.structure("", 128, {{"mmap_lock", 48, b.rwsem}})}});

  const int to_super = b.pointer(b.future(3));
  const int to_dentry =
      b.pointer(b.structure("dentry", 192, {{"d_sb", 8, to_super}, {"d_lockref", 88, lockref}}));
  b.structure("super_block", 128,
              {{"s_root", 0, to_dentry}, {"s_umount", 16, b.rwsem}, {"s_id", 64, b.string}});

  const int to_node = b.pointer(b.future(3));
  const int zones = b.array(
      b.structure(
          "zone", kZoneSize,
          {{"zone_pgdat", 0, to_node}, {"name", 8, b.string}, {"lock", kZoneLock, b.spinlock}}),
      3);
  b.structure("pglist_data", 1024, {{"node_zones", 0, zones}, {"node_id", 768, b.integer}});
  b.structure("page", kPageStruct, {});
  b.structure("task_struct", 8192, {{"pi_lock", 32, b.spinlock}, {"thread", 2048, list}});
  b.per_cpu("runqueues", 0x3000, b.structure("rq", 128, {{"__lock", 8, b.spinlock}}));
  return b.finish();
}

class Naming : public testing::Test {
 protected:
  void make_cache(const char* name, unsigned size, int users = 1) {
    memory.put(kCache, size, 4);
    memory.put(kCache + 4, size, 4);
    memory.put(kCache + 8, users, 4);
    memory.put(kCache + 16, memory.text(name));
  }

  void make_ram(Address address) {
    memory.put(kPages.page_origin + address / 4096 * kPageStruct, 0);
  }

  void make_node(Address node, unsigned number) {
    memory.put(node + 768, number, 4);
    for (Address zone = node; const char* name : {"DMA", "DMA32", "Normal"}) {
      memory.put(zone, node);
      memory.put(zone + 8, memory.text(name));
      zone += kZoneSize;
    }
  }

  std::string in_cache(unsigned offset, unsigned flags, std::string_view caller = "") {
    return namer.name({kObject + offset, kCache, offset, flags}, caller).name;
  }

  LockName at(Address address, unsigned flags, std::string_view caller = "") {
    return namer.name({address, 0, LB_NO_OFFSET, flags}, caller);
  }

  void use_symbols(const std::string& kallsyms) {
    namer.catalog = catalog_of(namer.catalog.types, kallsyms);
    namer.nodes = find_nodes(namer.catalog, memory, 0);
  }

  FakeMemory memory;
  LockNamer namer{memory, catalog_of(build_types(), kData), kPages};
};

TEST_F(Naming, AMemberIsNamedAfterTheStructThatOwnsIt) {
  make_cache("shmem_inode_cache", 160);
  EXPECT_EQ(in_cache(48, LB_WRITE), "inode.i_rwsem");
  EXPECT_EQ(in_cache(36, LB_SPIN), "inode.i_lock");
  EXPECT_EQ(in_cache(112, LB_READ), "address_space.i_mmap_rwsem");
  EXPECT_EQ(in_cache(68, LB_SPIN), "inode.i_rwsem.wait_lock");
  make_cache("dentry", 192);
  EXPECT_EQ(in_cache(88, LB_SPIN), "dentry.d_lock");
}

TEST_F(Naming, ALockThatDoesNotFitGoesByItsCache) {
  make_cache("shmem_inode_cache", 160);
  EXPECT_EQ(in_cache(48, LB_MUTEX), "&shmem_inode_cache+48");
  EXPECT_EQ(in_cache(56, LB_WRITE), "&shmem_inode_cache+56");
  make_cache("shmem_inode_cache", 1024);
  EXPECT_EQ(in_cache(48, LB_WRITE), "&shmem_inode_cache+48");
}

TEST_F(Naming, AMergedCachesNameIsNotBelieved) {
  make_cache("shmem_inode_cache", 160, 2);
  EXPECT_EQ(in_cache(48, LB_WRITE), "&merged-160+48");
}

TEST_F(Naming, AnUntypedObjectNeedsAPointerThatLeadsBack) {
  constexpr Address kDentry = kObject + 0x1000;
  make_cache("kmalloc-128", 128);
  memory.put(kObject, kDentry);
  const Address device = memory.text("vda1");
  memory.put(kObject + 64, device);
  for (const Address address : {kObject, kDentry, device}) make_ram(address);
  memory.put(kDentry + 8, kObject + 128);
  EXPECT_EQ(in_cache(16, LB_READ), "&kmalloc-128+16");
  memory.put(kDentry + 8, kObject);
  const LockName found = namer.name({kObject + 16, kCache, 16, LB_READ}, "");
  EXPECT_EQ(found.name + " " + found.instance + " " + found.slab,
            "super_block.s_umount vda1 kmalloc-128");
}

TEST_F(Naming, AGuessedPointerIsFollowedOnlyIntoRam) {
  make_cache("kmalloc-128", 128);
  make_ram(kObject);
  // These are addresses at which the kernel maps device registers, which must never be read. The
  // first lies within kPages' bounds for the linear map, since those are wider than the real RAM.
  for (const Address registers : {0xffffc90000004000, 0xffffd00000000000, 0xffffffffff5fd000}) {
    memory.put(kObject, registers);
    memory.put(registers + 8, kObject);
    EXPECT_EQ(in_cache(16, LB_READ), "&kmalloc-128+16");
    EXPECT_TRUE(memory.touched.contains(kObject));
    EXPECT_FALSE(memory.touched.contains(registers + 8)) << std::hex << registers;
  }
}

TEST_F(Naming, ATaskIsSmallerThanItsType) {
  make_cache("task_struct", 3000);
  EXPECT_EQ(in_cache(32, LB_SPIN), "task_struct.pi_lock");
}

TEST_F(Naming, ACallerNamesOneLockAndNotARowOfSeveral) {
  make_cache("kmalloc-192", 192);
  EXPECT_EQ(in_cache(0, LB_MUTEX, "pipe_write"), "pipe_inode_info.mutex");
  EXPECT_EQ(namer.name({0, kCache, 0, LB_MUTEX}, "pipe_write").name, "&kmalloc-192+0");
  EXPECT_EQ(at(kObject, LB_SPIN, "pipe_write").name, "@pipe_write");
  EXPECT_EQ(at(kObject, LB_SPIN).name, "");
}

TEST_F(Naming, Globals) {
  EXPECT_EQ(at(0xffffffff82000040, LB_MUTEX).name, "cgroup_mutex");
  EXPECT_EQ(at(0xffffffff82000080 + 48, LB_READ).name, "init_mm.mmap_lock");
  const LockName bucket = at(0xffffffff82001018, LB_SPIN);
  EXPECT_EQ(bucket.name + " " + bucket.source + " " + bucket.instance, "wait_table symbol +0x18");
}

TEST_F(Naming, DataIsNeverNamedAfterAFunction) {
  use_symbols(kText);
  EXPECT_EQ(at(0xffffffff82000040, LB_MUTEX, "cgroup_lock").name, "@cgroup_lock");
  EXPECT_EQ(at(0xffffffff81000140, LB_MUTEX).name, "");
}

TEST_F(Naming, AZoneWithoutNuma) {
  make_node(kNode, 0);
  use_symbols(kData + "ffffffff82100000 D contig_page_data\n");
  const LockName zone = at(kNode + kZoneSize + kZoneLock, LB_SPIN);
  EXPECT_EQ(zone.name + " " + zone.source + " " + zone.instance, "zone.lock member node 0 DMA32");
}

TEST_F(Naming, AZonePastAMissingNode) {
  make_node(kObject, 0);
  make_node(kObject + 0x10000, 2);
  memory.put(kNode, kObject);
  memory.put(kNode + 16, kObject + 0x10000);
  use_symbols(kData + "ffffffff82100000 D node_data\n");
  EXPECT_EQ(at(kObject + 0x10000 + 2ULL * kZoneSize + kZoneLock, LB_SPIN).instance,
            "node 2 Normal");
}

TEST_F(Naming, PerCpuVariablesOfTheKernelAndOfModules) {
  use_symbols(kData + "0000000000004000 a queue_lock\t[driver]\n");
  namer.run_queues = {kObject + 0x3000, 0, kObject + 0x43000};
  const LockName queue = at(kObject + 0x43008, LB_SPIN);
  EXPECT_EQ(queue.name + " " + queue.instance, "rq.lock cpu 2");
  const LockName own = at(kObject + 0x4000, LB_SPIN);
  EXPECT_EQ(own.name + " " + own.instance, "queue_lock cpu 0");
}

TEST(Kinds, EveryKindAndMode) {
  const std::map<unsigned, std::string> expected{{0, "semaphore "},
                                                 {1, "spinlock "},
                                                 {2, "rwsem read"},
                                                 {3, "rwlock read"},
                                                 {4, "rwsem write"},
                                                 {5, "rwlock write"},
                                                 {8, "rt-mutex "},
                                                 {10, "rwlock-rt read"},
                                                 {12, "rwlock-rt write"},
                                                 {18, "percpu-rwsem read"},
                                                 {20, "percpu-rwsem write"},
                                                 {32, "mutex "},
                                                 {33, "mutex "}};
  for (const auto& [flags, words] : expected) {
    EXPECT_EQ(std::string(kind_of(flags)).append(" ").append(mode_of(flags)), words);
  }
}

}  // namespace
}  // namespace lockblame::bpf
