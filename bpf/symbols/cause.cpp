#include "bpf/symbols/cause.h"

#include <algorithm>

namespace lockblame::bpf {
namespace {

using event::CauseKind;
using event::State;
using Prefixes = std::vector<std::string_view>;

enum : unsigned {
  kAtAnyDepth = 1,  // it is the cause of whatever else is waited for beneath it
  kEvenLightly = 2,
  kPauses = 4,  // see Diagnosis::is_a_pause
};

struct CauseRule {
  CauseKind kind;
  State state;
  unsigned traits;
  Prefixes frames;
};

// The first rule with kAtAnyDepth that has a frame wins. Otherwise the innermost frame decides.
const std::vector<CauseRule> kCauseRules{
    // Whoever lowers a limit, or asks for memory to be freed, frees it for that other cgroup.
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
     {"jbd2_log_wait_commit", "wait_transaction_locked", "wait_transaction_switching",
      "add_transaction_credits", "__jbd2_log_wait_for_space", "jbd2_journal_wait_updates",
      "do_get_write_access", "ext4_fc_commit", "xlog_wait_on_iclog", "xlog_cil_force_seq",
      "xlog_grant_head_wait", "xfs_log_force", "wait_current_trans", "wait_for_commit",
      "wait_log_commit"}},
    {CauseKind::kDirtyLimit, State::kIo, kAtAnyDepth | kPauses, {"balance_dirty_pages"}},
    {CauseKind::kIoLimit,
     State::kIo,
     kAtAnyDepth,
     {"ioc_rqos_throttle", "blkcg_maybe_throttle_", "blkcg_iolatency_throttle"}},
    {CauseKind::kFuse, State::kSleeping, kEvenLightly, {"request_wait_answer", "fuse_", "__fuse_"}},
    {CauseKind::kNfs,
     State::kSleeping,
     kEvenLightly,
     {"rpc_wait_bit_killable", "__rpc_execute", "nfs_wait_"}},
    {CauseKind::kWriteback,
     State::kIo,
     0,
     {"wb_wait_for_completion", "inode_wait_for_writeback", "__inode_wait_for_writeback",
      "inode_sleep_on_writeback"}},
    {CauseKind::kPage,
     State::kNone,
     0,
     {"folio_wait_", "__folio_lock", "migration_entry_wait", "softleaf_entry_wait",
      "__wait_on_buffer", "__lock_buffer"}},
    {CauseKind::kDisk,
     State::kIo,
     0,
     {"blk_mq_get_tag", "rq_qos_wait", "submit_bio_wait", "bio_await", "blk_io_schedule",
      "blk_execute_rq", "__bio_queue_enter", "blk_queue_enter", "blk_mq_freeze_queue_wait",
      "__iomap_dio_rw", "blkdev_direct_IO", "__blkdev_direct_IO", "__blockdev_direct_IO",
      "inode_dio_wait", "xfs_buf_iowait"}},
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
const Prefixes kTimers{"msleep"};
const Prefixes kWorkItems{"process_one_work", "process_scheduled_works"};

bool is_one_of(std::string_view function, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return function.starts_with(prefix); });
}

bool has_one_of(std::span<const std::string_view> functions, const Prefixes& prefixes) {
  return std::ranges::any_of(functions, [&](auto each) { return is_one_of(each, prefixes); });
}

const CauseRule* rule_for(CauseKind kind) {
  return &*std::ranges::find(kCauseRules, kind, &CauseRule::kind);
}

const CauseRule* rule_by_frames(std::span<const std::string_view> functions) {
  for (const CauseRule& rule : kCauseRules) {
    if ((rule.traits & kAtAnyDepth) != 0 && has_one_of(functions, rule.frames)) return &rule;
  }
  for (const std::string_view function : functions) {
    if (is_one_of(function, kAwaitsWork)) break;
    for (const CauseRule& rule : kCauseRules) {
      if (is_one_of(function, rule.frames)) return &rule;
    }
  }
  return nullptr;
}

// A page or a name comes from whatever is behind its file system.
const CauseRule* refined(const CauseRule* rule, std::span<const std::string_view> functions,
                         const Symptoms& symptoms) {
  if (rule == nullptr && (symptoms.manner & LB_ON_IO) != 0) return rule_for(CauseKind::kDisk);
  if (rule == nullptr || (rule->kind != CauseKind::kPage && rule->kind != CauseKind::kLookup))
    return rule;
  const bool in_server = has_one_of(functions, kAwaitsWork);
  if (symptoms.filesystem.starts_with("fuse") || (!in_server && has_one_of(functions, {"fuse_"})))
    return rule_for(CauseKind::kFuse);
  if (symptoms.filesystem.starts_with("nfs") || has_one_of(functions, {"nfs_", "nfs4_"}))
    return rule_for(CauseKind::kNfs);
  return rule;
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
  const bool deep = (symptoms.manner & LB_DEEPLY) != 0;
  const auto telling = std::span(functions).first(deep || functions.empty() ? functions.size() : 1);
  const CauseRule* rule = rule_by_frames(telling);
  if (!deep && (rule == nullptr || (rule->traits & kEvenLightly) == 0)) return std::nullopt;
  rule = refined(rule, functions, symptoms);

  Diagnosis found{.kind = CauseKind::kOther, .function = stack.caller};
  found.is_timed = is_one_of(stack.caller, kTimers);
  if (found.is_timed && functions.size() > 1) found.function = functions[1];
  if (rule != nullptr) {
    found.kind = rule->kind;
    found.state = rule->state;
    found.is_a_pause = (rule->traits & kPauses) != 0;
    found.is_writing = is_writing(rule->kind, stack, functions);
    found.is_over_memory_high = has_one_of(functions, kOverMemoryHigh);
  } else if (symptoms.is_kernel_thread && (found.is_timed || !has_one_of(functions, kWorkItems))) {
    // Many drivers' threads idle like this, and nothing tells that from being stuck.
    return std::nullopt;
  }
  return found;
}

}  // namespace lockblame::bpf
