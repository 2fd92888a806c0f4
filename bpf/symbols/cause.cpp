#include "bpf/symbols/cause.h"

#include <algorithm>
#include <map>

#include "bpf/symbols/served_mounts.h"

namespace lockblame::bpf {
namespace {

using event::CauseKind;
using event::State;
using Prefixes = std::vector<std::string_view>;

enum : unsigned {
  // The rule wins wherever its function is in the stack. For example, a wait for a disk inside
  // memory reclaim counts as reclaim.
  kAtAnyDepth = 1,
  kEvenLightly = 2,  // the rule applies to interruptible sleeps too
  kPauses = 4,       // see Diagnosis::is_a_pause
  kKeptByAServer = 8,
};

struct CauseRule {
  CauseKind kind;
  State state;
  unsigned traits;
  Prefixes frames;
};

// Waits for a file lock that a file server grants. An NFS version 4 client asks for the lock again
// and again with pauses between, so those sleeps are joined into one wait.
const CauseRule kLockOfAServer{CauseKind::kFileLock,
                               State::kSleeping,
                               kEvenLightly | kPauses | kKeptByAServer,
                               {"nfs4_proc_lock", "nfs4_retry_setlk", "nlmclnt_block",
                                "nlmclnt_wait", "ceph_lock_wait_for_completion"}};

// How a rule is chosen: the first rule with kAtAnyDepth that matches any frame of the stack wins.
// If there is none, the innermost frame that matches any rule decides.
const std::vector<CauseRule> kCauseRules{
    // A task that lowers a cgroup's memory limit, or writes to its memory.reclaim, frees memory on
    // that cgroup's behalf. This rule comes first so that the task's own limit is not blamed.
    {CauseKind::kOther,
     State::kReclaim,
     kAtAnyDepth,
     {"memory_max_write", "memory_high_write", "memory_reclaim", "user_proactive_reclaim"}},
    {CauseKind::kMemoryLimit,
     State::kReclaim,
     kAtAnyDepth | kPauses,
     {"mem_cgroup_handle_over_high", "__mem_cgroup_handle_over_high",
      "try_to_free_mem_cgroup_pages", "mem_cgroup_out_of_memory", "mem_cgroup_oom"}},
    {CauseKind::kReclaim,
     State::kReclaim,
     kAtAnyDepth | kPauses,
     {"try_to_free_pages", "try_to_compact_pages", "node_reclaim", "balance_pgdat",
      "reclaim_throttle", "out_of_memory"}},
    {CauseKind::kJournal,
     State::kIo,
     kAtAnyDepth,
     {"jbd2_log_wait_commit",
      "wait_transaction_locked",
      "wait_transaction_switching",
      "add_transaction_credits",
      "__jbd2_log_wait_for_space",
      "jbd2_journal_wait_updates",
      "do_get_write_access",
      "ext4_fc_commit",
      "xlog_wait_on_iclog",
      "xlog_cil_force_seq",
      "xlog_grant_head_wait",
      "xfs_log_force",
      "wait_current_trans",
      "wait_for_commit",
      "wait_log_commit",
      "btrfs_commit_transaction",
      "btrfs_sync_log",
      "xlog_state_get_iclog_space",
      "xlog_cil_commit",
      "xfs_iunpin_wait",
      "xfs_ail_push_all_sync",
      "xfs_extent_busy_flush"}},
    {CauseKind::kDirtyLimit, State::kIo, kAtAnyDepth | kPauses, {"balance_dirty_pages"}},
    {CauseKind::kIoLimit,
     State::kIo,
     kAtAnyDepth,
     {"ioc_rqos_throttle", "blkcg_maybe_throttle_", "blkcg_iolatency_throttle"}},
    {CauseKind::kFuse, State::kSleeping, kEvenLightly, {"request_wait_answer", "fuse_", "__fuse_"}},
    {CauseKind::kNfs,
     State::kSleeping,
     kEvenLightly,
     {"rpc_wait_bit_killable", "__rpc_execute", "nfs_wait_", "__nfs_commit_inode",
      "nfs_iocounter_wait", "nfs4_handle_exception", "nfs_file_direct_"}},
    {CauseKind::kFileServer,
     State::kSleeping,
     kEvenLightly,
     {"ceph_get_caps", "__ceph_get_caps", "ceph_mdsc_wait_request", "ceph_osdc_wait_request",
      "wait_for_response", "wait_for_free_credits", "p9_client_rpc", "p9_client_zc_rpc",
      "netfs_wait_for_"}},
    {CauseKind::kFileServer,
     State::kSleeping,
     kEvenLightly | kPauses,
     {"cifs_wait_for_server_reconnect"}},
    {CauseKind::kScanner, State::kSleeping, 0, {"fanotify_get_response", "fanotify_handle_event"}},
    {CauseKind::kFileLock,
     State::kSleeping,
     kEvenLightly,
     {"locks_lock_inode_wait", "fcntl_setlk", "do_lock_file_wait", "__break_lease"}},
    kLockOfAServer,
    {CauseKind::kPipe,
     State::kSleeping,
     kEvenLightly,
     {"pipe_write", "anon_pipe_write", "fifo_pipe_write", "pipe_wait_writable", "n_tty_write",
      "sock_alloc_send_pskb", "unix_wait_for_peer"}},
    {CauseKind::kProgramLock,
     State::kSleeping,
     kEvenLightly,
     {"futex_wait", "futex_do_wait", "__futex_wait", "futex_lock_pi"}},
    {CauseKind::kExit, State::kSleeping, kEvenLightly, {"zap_pid_ns_processes"}},
    {CauseKind::kWriteback,
     State::kIo,
     0,
     {"wb_wait_for_completion", "inode_wait_for_writeback", "__inode_wait_for_writeback",
      "inode_sleep_on_writeback"}},
    {CauseKind::kPage,
     State::kNone,
     0,
     {"folio_wait_", "__folio_lock", "migration_entry_wait", "softleaf_entry_wait",
      "__wait_on_buffer", "__lock_buffer", "wait_extent_bit", "__lock_extent",
      "btrfs_lock_extent_bits"}},
    {CauseKind::kDisk,
     State::kIo,
     0,
     {"blk_mq_get_tag",
      "rq_qos_wait",
      "submit_bio_wait",
      "bio_await",
      "blk_io_schedule",
      "blk_execute_rq",
      "__bio_queue_enter",
      "blk_queue_enter",
      "blk_mq_freeze_queue_wait",
      "__iomap_dio_rw",
      "blkdev_direct_IO",
      "__blkdev_direct_IO",
      "__blockdev_direct_IO",
      "inode_dio_wait",
      "xfs_buf_iowait",
      "__xfs_buf_submit",
      "xfs_buf_submit",
      "_xfs_buf_read",
      "md_write_start",
      "md_flush_request",
      "raid5_get_active_stripe",
      "dm_wait_for_completion",
      "btrfs_start_ordered_extent",
      "read_extent_buffer_pages"}},
    {CauseKind::kLookup, State::kNone, 0, {"d_alloc_parallel", "__wait_on_freeing_inode"}},
    {CauseKind::kRcu,
     State::kNone,
     0,
     {"__wait_rcu_gp", "synchronize_rcu", "synchronize_srcu", "__synchronize_srcu", "rcu_barrier",
      "exp_funnel_lock", "rcu_sync_enter"}},
    {CauseKind::kWork,
     State::kNone,
     0,
     {"__flush_work", "flush_work", "__cancel_work", "kthread_flush_work", "__lru_add_drain_all"}},
};

const Prefixes kAwaitsWork{"fuse_dev_", "fuse_get_dev"};
const Prefixes kOverMemoryHigh{"mem_cgroup_handle_over_high", "__mem_cgroup_handle_over_high",
                               "reclaim_high"};
// FUSE waits for a file lock in the same function as for any other request, but the answer comes
// only when another client unlocks. The server is then not at fault. These callers tell such a wait
// from the others.
const Prefixes kAsksServerForALock{"fuse_setlk", "fuse_file_lock", "fuse_file_flock"};
const Prefixes kWaitsForAChild{"do_wait", "kernel_wait4"};
const Prefixes kTimers{"msleep"};
const Prefixes kWorkItems{"process_one_work", "process_scheduled_works"};

// If no rule matches the stack's functions, the module that the task sleeps in decides the cause.
const std::map<CauseKind, Prefixes> kModules{
    {CauseKind::kNfs, {"nfs", "sunrpc", "lockd"}},
    {CauseKind::kFileServer, {"ceph", "libceph", "cifs", "9p", "netfs"}},
    {CauseKind::kFuse, {"fuse", "virtiofs"}},
    {CauseKind::kJournal, {"jbd2"}},
    {CauseKind::kDisk, {"dm_", "md_mod", "raid", "nvme", "scsi_mod", "virtio_blk", "nbd", "rbd"}}};

bool is_one_of(std::string_view function, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return function.starts_with(prefix); });
}

bool has_one_of(std::span<const std::string_view> functions, const Prefixes& prefixes) {
  return std::ranges::any_of(functions, [&](auto each) { return is_one_of(each, prefixes); });
}

const CauseRule* rule_for(CauseKind kind) {
  return &*std::ranges::find(kCauseRules, kind, &CauseRule::kind);
}

const CauseRule* rule_by_frames(std::span<const std::string_view> functions, bool is_deep) {
  for (const CauseRule& rule : kCauseRules) {
    if ((rule.traits & kAtAnyDepth) != 0 && has_one_of(functions, rule.frames)) return &rule;
  }
  for (const std::string_view function : functions) {
    if (is_one_of(function, kAwaitsWork)) break;
    for (const CauseRule& rule : kCauseRules) {
      // Waits for pipes, file locks and mutexes are always interruptible. An uninterruptible sleep
      // below one of their functions is therefore a wait for something else.
      const bool can_apply = !is_deep || !has_trait(rule.kind, event::kBehindATask);
      if (can_apply && is_one_of(function, rule.frames)) return &rule;
    }
  }
  return nullptr;
}

const CauseRule* rule_by_module(std::string_view module) {
  for (const auto& [kind, modules] : kModules) {
    if (is_one_of(module, modules)) return rule_for(kind);
  }
  return nullptr;
}

// Gives the functions of a stack that may decide the cause. For an uninterruptible sleep
// (`is_deep`), that is all of them. Most interruptible sleeps are idle, so only their innermost
// function is used. The functions that wait for a child (kWaitsForAChild) are skipped first, so
// that their caller decides. That tells an idle wait4() from zap_pid_ns_processes(), in which a
// container's exiting first process waits for the others.
std::span<const std::string_view> telling_part(std::span<const std::string_view> functions,
                                               bool is_deep) {
  if (is_deep) return functions;
  const std::span rest(std::ranges::find_if_not(
                           functions, [](auto each) { return is_one_of(each, kWaitsForAChild); }),
                       functions.end());
  return rest.first(std::min<std::size_t>(rest.size(), 1));
}

// A wait for a page, a name lookup or the dirty limit is really a wait for the server if the file
// system has one, as NFS and FUSE do. Gives the cause that stands for that server. It gives kNone
// for a local file system, and for any other kind of wait.
CauseKind server_behind(CauseKind kind, std::span<const std::string_view> functions,
                        const Symptoms& symptoms) {
  if (kind != CauseKind::kPage && kind != CauseKind::kLookup && kind != CauseKind::kDirtyLimit)
    return CauseKind::kNone;
  if (!has_one_of(functions, kAwaitsWork) && has_one_of(functions, {"fuse_"}))
    return CauseKind::kFuse;
  if (has_one_of(functions, {"nfs_", "nfs4_"})) return CauseKind::kNfs;
  if (has_one_of(functions, {"ceph_", "cifs_", "v9fs_"})) return CauseKind::kFileServer;
  return server_cause_of(symptoms.filesystem);
}

bool is_writing(CauseKind kind, const Stack& stack, std::span<const std::string_view> functions) {
  const auto has = [](std::string_view name, std::string_view part) {
    return name.find(part) != std::string_view::npos;
  };
  return kind == CauseKind::kJournal || kind == CauseKind::kWriteback ||
         kind == CauseKind::kDirtyLimit || has(stack.syscall, "write") ||
         has(stack.syscall, "sync") ||
         std::ranges::any_of(functions, [&](std::string_view function) {
           return has(function, "writeback") || has(function, "write_iter");
         });
}

}  // namespace

std::optional<Diagnosis> diagnose(const Stack& stack, const Symptoms& symptoms) {
  const auto functions = stack.functions();
  const bool deep = (symptoms.sleep_flags & LB_DEEPLY) != 0;
  const CauseRule* rule = rule_by_frames(telling_part(functions, deep), deep);
  if (!deep && (rule == nullptr || (rule->traits & kEvenLightly) == 0)) return std::nullopt;
  const bool is_timed = is_one_of(stack.caller, kTimers);
  if (rule == nullptr && !symptoms.is_kernel_thread && !is_timed)
    rule = rule_by_module(stack.module);
  if (rule == nullptr && (symptoms.sleep_flags & LB_ON_IO) != 0) rule = rule_for(CauseKind::kDisk);
  if (rule == rule_for(CauseKind::kFuse) && has_one_of(functions, kAsksServerForALock))
    rule = &kLockOfAServer;

  Diagnosis found{.kind = CauseKind::kOther, .function = stack.caller, .is_timed = is_timed};
  if (found.is_timed && functions.size() > 1) found.function = functions[1];
  if (rule != nullptr) {
    found.kind = rule->kind;
    found.state = rule->state;
    found.is_a_pause = (rule->traits & kPauses) != 0;
    found.is_writing = is_writing(rule->kind, stack, functions);
    found.is_over_memory_high = has_one_of(functions, kOverMemoryHigh);
    found.is_kept_by_a_server = (rule->traits & kKeptByAServer) != 0;
    if (const CauseKind server = server_behind(rule->kind, functions, symptoms);
        server != CauseKind::kNone) {
      found.kind = server;
      found.state = State::kSleeping;
    }
  } else if (symptoms.is_kernel_thread && (found.is_timed || !has_one_of(functions, kWorkItems))) {
    // Many drivers' threads sleep uninterruptibly when they are idle, and that cannot be told from
    // being stuck. So a kernel thread's unexplained sleep counts only if it is inside a work item
    // and is not a timed sleep.
    return std::nullopt;
  }
  return found;
}

}  // namespace lockblame::bpf
