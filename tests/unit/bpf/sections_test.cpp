// Tests what a sleeping task's stack shows: which rwsem the task holds for reading, and what it
// waits for. Also tests how the agent finds out that a virtual machine's spinlocks fire no
// tracepoints.
#include <gtest/gtest.h>

#include "bpf/arch/arch.h"
#include "bpf/symbols/cause.h"
#include "bpf/symbols/read_sections.h"
#include "tests/unit/bpf/fake_kernel.h"

namespace lockblame::bpf {
namespace {

enum : std::uint64_t { kNoLock, kListed, kSearched, kOwnMemory };

Stack stack_of(const std::string& functions) {
  Stack stack;
  std::istringstream words(functions);
  for (std::string word; words >> word;) stack.frames.push_back(word + "+0x10");
  return stack;
}

TEST(ReadSections, ProveALockOnlyWhereItIsAlwaysHeld) {
  const std::vector<std::pair<const char*, std::uint64_t>> cases{
      {"handle_userfault filldir64 offset_readdir iterate_dir __x64_sys_getdents64", kListed},
      {"iterate_dir __x64_sys_getdents64", kNoLock},
      {"fanotify_handle_event __fsnotify_parent iterate_dir __x64_sys_getdents64", kNoLock},
      {"ext4_readdir iterate_dir nfsd_readdir", kNoLock},
      {"request_wait_answer fuse_lookup __lookup_slow walk_component path_lookupat", kSearched},
      {"fuse_lookup __lookup_slow lookup_slow.isra.0 link_path_walk", kSearched},
      {"lookup_slow walk_component", kNoLock},
      {"ext4_lookup __lookup_slow lookup_one_unlocked ovl_get_link walk_component", kNoLock},
      {"try_charge_memcg __mem_cgroup_charge handle_mm_fault faultin_page_range", kOwnMemory},
      {"__mem_cgroup_charge filemap_fault handle_mm_fault faultin_page_range", kNoLock},
      {"__mem_cgroup_charge handle_mm_fault do_user_addr_fault", kNoLock},
      {"do_nanosleep", kNoLock},
      {"", kNoLock}};
  for (const auto& [frames, lock] : cases) {
    EXPECT_EQ(rwsem_held(stack_of(frames), {kListed, kSearched, kOwnMemory}, false), lock)
        << frames;
  }
  const Stack fault = stack_of("__mem_cgroup_charge handle_mm_fault do_user_addr_fault");
  EXPECT_EQ(rwsem_held(fault, {kListed, kSearched, kOwnMemory}, true), kOwnMemory);
}

TEST(ReadSections, ASuspectMustBeInOneOfThatLocksClass) {
  EXPECT_TRUE(may_be_reading(stack_of("smap_gather_stats.part.0"), "mm_struct.mmap_lock"));
  EXPECT_FALSE(may_be_reading(stack_of("smap_gather_stats"), "inode.i_rwsem"));
  EXPECT_FALSE(may_be_reading(stack_of("do_nanosleep"), "mm_struct.mmap_lock"));
}

TEST(Causes, SendTheOperatorToTheRightPlace) {
  const Symptoms deep{LB_DEEPLY};
  const Symptoms light{LB_LIGHTLY};
  const Symptoms kernel{LB_DEEPLY, true};
  const Symptoms refault{LB_DEEPLY | LB_ON_IO | LB_ON_MEMORY};
  const std::vector<std::tuple<const char*, Symptoms, const char*>> cases{
      {"folio_wait_bit_common fuse_file_read_iter", deep, "fuse sleeping"},
      {"folio_wait_bit_common filemap_fault", {LB_DEEPLY, false, "nfs4"}, "nfs sleeping"},
      {"folio_wait_bit_common filemap_fault fuse_dev_do_write", deep, "page "},
      {"folio_wait_bit_common ext4_file_read_iter", refault, "page "},
      {"try_to_free_mem_cgroup_pages memory_max_write", deep, "other reclaim"},
      {"jbd2_log_wait_commit ext4_sync_file", deep, "journal io"},
      {"__flush_workqueue xlog_cil_force_seq", deep, "journal io"},
      {"reclaim_throttle try_to_free_pages fuse_perform_write", deep, "reclaim reclaim"},
      {"reclaim_throttle try_to_free_mem_cgroup_pages", deep, "memory-limit reclaim"},
      {"__mem_cgroup_handle_over_high", deep, "memory-limit reclaim"},
      {"balance_dirty_pages", deep, "dirty-limit io"},
      {"balance_dirty_pages fuse_perform_write", deep, "fuse sleeping"},
      {"balance_dirty_pages", {LB_DEEPLY, false, "nfs"}, "nfs sleeping"},
      {"p9_client_rpc v9fs_vfs_lookup", {LB_DEEPLY | LB_ON_IO}, "file-server sleeping"},
      {"folio_wait_bit_common filemap_fault", {LB_DEEPLY, false, "ceph"}, "file-server sleeping"},
      {"__ceph_get_caps ceph_read_iter", light, "file-server sleeping"},
      {"cifs_wait_for_server_reconnect smb2_reconnect", light, "file-server sleeping"},
      {"fanotify_handle_event fsnotify", deep, "scanner sleeping"},
      {"__xfs_buf_submit xfs_buf_read_map", deep, "disk io"},
      {"locks_lock_inode_wait nfs4_proc_lock", light, "file-lock sleeping"},
      {"request_wait_answer fuse_simple_request fuse_setlk", deep, "file-lock sleeping"},
      {"rpc_wait_bit_killable nfs4_proc_lock", deep, "nfs sleeping"},
      {"anon_pipe_write vfs_write", light, "pipe sleeping"},
      {"some_driver anon_pipe_write", deep, "other "},
      {"do_wait kernel_wait4 zap_pid_ns_processes", light, "exit sleeping"},
      {"do_wait kernel_wait4 __do_sys_wait4", light, "not blocked"},
      {"rq_qos_wait ioc_rqos_throttle", deep, "io-limit io"},
      {"d_alloc_parallel __lookup_slow", deep, "lookup "},
      {"__wait_rcu_gp synchronize_rcu", deep, "rcu "},
      {"__flush_work", deep, "work "},
      {"some_driver", {LB_DEEPLY | LB_ON_IO}, "disk io"},
      {"some_driver", deep, "other "},
      {"some_driver process_one_work kthread", kernel, "other "},
      {"some_driver kthread", kernel, "not blocked"},
      {"request_wait_answer fuse_lookup", light, "fuse sleeping"},
      {"fuse_dev_do_read fuse_dev_read", light, "not blocked"},
      {"handle_userfault fuse_perform_write", light, "not blocked"},
      {"", light, "not blocked"}};
  for (const auto& [frames, symptoms, expected] : cases) {
    const auto found = diagnose(stack_of(frames), symptoms);
    EXPECT_EQ(found ? std::string(word(found->kind)) + " " + std::string(word(found->state))
                    : "not blocked",
              expected)
        << frames;
  }
}

TEST(Causes, TheModuleDecidesWhereNoFunctionDoes) {
  Stack stack = stack_of("a_new_function");
  stack.module = "libceph";
  EXPECT_EQ(diagnose(stack, {LB_DEEPLY | LB_ON_IO})->kind, event::CauseKind::kFileServer);
  EXPECT_FALSE(diagnose(stack, {LB_LIGHTLY}));
  EXPECT_FALSE(diagnose(stack, {LB_DEEPLY, true}));
}

TEST(Causes, ALockThatAServerKeepsIsToldFromALocalOne) {
  EXPECT_TRUE(diagnose(stack_of("nlmclnt_wait nlmclnt_lock"), {LB_LIGHTLY})->is_kept_by_a_server);
  EXPECT_FALSE(
      diagnose(stack_of("locks_lock_inode_wait nlmclnt_lock"), {LB_LIGHTLY})->is_kept_by_a_server);
}

TEST(Causes, ATimersSleepIsNoHangAndGoesByItsCaller) {
  Stack stack = stack_of("msleep netdev_run_todo");
  stack.caller = "msleep";
  const auto found = diagnose(stack, {LB_DEEPLY});
  EXPECT_TRUE(found->is_timed);
  EXPECT_EQ(found->function, "netdev_run_todo");
}

TEST(Spinlocks, AreHiddenByTheKeyUnlessThePathIsParavirtual) {
  constexpr Address kKey = 0xffffffff82000040;
  constexpr Address kTable = 0xffffffff82000080;
  const Catalog catalog =
      catalog_of(nullptr,
                 "ffffffff81000000 T _stext\nffffffff81800000 T _etext\nffffffff82000000 D _sdata\n"
                 "ffffffff82000040 D virt_spin_lock_key\nffffffff82000080 b "
                 "pv_lock_hash\nffffffff83000000 B _end\n");
  FakeMemory memory;
  EXPECT_FALSE(arch::kernel_hides_spinlocks(memory, *catalog.symbols));
  memory.put(kKey, 1, 4);
  EXPECT_TRUE(arch::kernel_hides_spinlocks(memory, *catalog.symbols));
  memory.put(kTable, 0xffff888000300000);
  EXPECT_FALSE(arch::kernel_hides_spinlocks(memory, *catalog.symbols));
}

}  // namespace
}  // namespace lockblame::bpf
