#include "bpf/symbols/recognition.h"

#include <algorithm>

#include "bpf/symbols/slab.h"

namespace lockblame::bpf {
namespace {

// A test of whether an object has a given type: `left` and `right` must give the same value, and it
// must not be 0. A path such as "s_root.d_sb" is that member's value, "&" is the object's address,
// "&x" is the address of its member x, and "=name" is the address of the function of that name.
struct PointerCheck {
  std::string_view left;
  std::string_view right;
};

struct RecognisableType {
  std::string_view type;
  // All of these must pass. A type can be listed twice, and then either entry is enough.
  std::vector<PointerCheck> checks;
};

const std::vector<RecognisableType> kRecognisableTypes{
    {"kernfs_root", {{"kn.dir.root", "&"}}},
    {"super_block", {{"s_root.d_sb", "&"}}},
    {"super_block", {{"s_shrink.count_objects", "=super_cache_count"}}},
    {"journal_s", {{"j_commit_timer.function", "=commit_timeout"}}},
    {"journal_s", {{"j_running_transaction.t_journal", "&"}}},
    {"pipe_inode_info",
     {{"rd_wait.head.next.prev", "&rd_wait.head"},
      {"wr_wait.head.next.prev", "&wr_wait.head"},
      {"max_usage", "ring_size"},
      {"nr_accounted", "ring_size"}}},
    {"eventpoll", {{"file.private_data", "&"}}},
    {"tty_struct", {{"ldisc.tty", "&"}}},
    {"files_struct", {{"fdtab.fd", "&fd_array"}}},
    {"signal_struct", {{"curr_target.signal", "&"}}},
    {"mm_struct", {{"owner.mm", "&"}}},
    {"task_struct", {{"group_leader.signal", "signal"}, {"group_leader.pid", "tgid"}}},
    {"dentry", {{"d_inode.i_sb", "d_sb"}}},
    {"dentry", {{"d_parent.d_inode.i_sb", "d_sb"}}},
    {"file", {{"f_path.dentry.d_inode", "f_inode"}}},
    {"sock", {{"sk_socket.sk", "&"}}},
    {"unix_sock", {{"sk.sk_socket.sk", "&"}}},
    {"mem_cgroup_per_node", {{"lruvec.pgdat", "lruvec.pgdat.node_zones.zone_pgdat"}}},
    {"cgroup", {{"self.cgroup", "&"}}},
    {"worker_pool", {{"idle_timer.function", "=idle_worker_timeout"}}},
    {"task_group", {{"cfs_bandwidth.period_timer.function", "=sched_cfs_period_timer"}}},
    {"bdi_writeback", {{"dwork.work.func", "=wb_workfn"}}},
    {"request_queue", {{"disk.queue", "&"}}},
    {"net_device", {{"_tx.dev", "&"}}},
    {"Qdisc", {{"dev_queue.qdisc_sleeping", "&"}}},
};

struct CallerRule {
  std::string_view name;
  std::string_view kind;
  std::vector<std::string_view> callers;
};

const std::vector<CallerRule> kCallerRules{
    {"futex_hash_bucket.lock",
     "spinlock",
     {"futex_q_lock", "futex_wait_setup", "futex_wake", "futex_wake_op", "futex_unqueue"}},
    {"pipe_inode_info.mutex",
     "mutex",
     {"pipe_read", "pipe_write", "anon_pipe_read", "anon_pipe_write", "anon_pipe_prefill_and_lock",
      "pipe_lock", "pipe_release"}},
    {"eventfd_ctx.wqh", "spinlock", {"eventfd_read", "eventfd_write"}},
    {"per_cpu_pages.lock", "spinlock", {"drain_pages_zone"}},
};

std::uint64_t value_of(const Object& object, std::string_view path) {
  if (path == "&") return object.address();
  return path.starts_with('&') ? object.at(path.substr(1)).address() : object.at(path).number();
}

bool holds(const Catalog& catalog, const Object& object, const PointerCheck& check) {
  const std::uint64_t left = value_of(object, check.left);
  if (!check.right.starts_with('=')) return left != 0 && left == value_of(object, check.right);
  const auto function = catalog.function_at(left);
  return function && function->start == left && function->base_name() == check.right.substr(1);
}

}  // namespace

std::optional<LockMember> recognise_by_pointers(const Catalog& catalog, const Memory& memory,
                                                const LockPlace& place, std::uint64_t object_size) {
  for (const RecognisableType& candidate : kRecognisableTypes) {
    const auto type = catalog.find_struct(candidate.type);
    if (!type || least_size(*type) > object_size || place.offset >= type->size()) continue;
    auto member = find_lock_member(*type, place.offset, place.flags);
    const Object object(memory, type, place.address - place.offset);
    if (member && std::ranges::all_of(candidate.checks, [&](const PointerCheck& check) {
          return holds(catalog, object, check);
        })) {
      return member;
    }
  }
  return std::nullopt;
}

std::string_view recognise_by_caller(std::string_view caller, unsigned flags) {
  const auto rule = std::ranges::find_if(kCallerRules, [&](const CallerRule& each) {
    return each.kind == kind_of(flags) && std::ranges::count(each.callers, caller) > 0;
  });
  return rule == kCallerRules.end() ? "" : rule->name;
}

bool has_recognisable_type(const Types& module) {
  return std::ranges::any_of(kRecognisableTypes, [&](const RecognisableType& candidate) {
    return module.find_struct(candidate.type).has_value();
  });
}

}  // namespace lockblame::bpf
