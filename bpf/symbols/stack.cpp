#include "bpf/symbols/stack.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "bpf/arch/arch.h"

namespace lockblame::bpf {
namespace {

using Functions = std::initializer_list<std::string_view>;

struct Unlocker {
  std::string_view function;
  __u16 families;
  bool refutes = false;
};

// The functions that show whether a wake-up is a lock's release. Those marked `true` show that it
// is not. A reader that fails to get a percpu-rwsem wakes the writer just as a reader that unlocks
// does. And a task that thaws a file system releases a lock that another task may have taken.
constexpr std::array kUnlockers{Unlocker{"__percpu_down_read", LB_PERCPU, true},
                                Unlocker{"__percpu_down_read_trylock", LB_PERCPU, true},
                                Unlocker{"thaw_super_locked", LB_PERCPU, true},
                                Unlocker{"thaw_super", LB_PERCPU, true},
                                Unlocker{"__mutex_unlock_slowpath", LB_MUTEX},
                                Unlocker{"rwsem_wake", LB_WRITE},
                                Unlocker{"up_read", LB_WRITE | LB_RT},
                                Unlocker{"up_write", LB_WRITE | LB_RT},
                                Unlocker{"downgrade_write", LB_WRITE | LB_RT},
                                Unlocker{"percpu_rwsem_wake_function", LB_PERCPU},
                                Unlocker{"rcuwait_wake_up", LB_PERCPU},
                                Unlocker{"rt_mutex_slowunlock", LB_RT},
                                Unlocker{"rt_mutex_postunlock", LB_RT}};

const Functions kTracing{"bpf_prog_",    "bpf_get_stack",     "bpf_trace_run", "__bpf_trace_",
                         "__traceiter_", "trace_contention_", "trace_sched_",  "__switch_to"};

// The kernel's own functions for locking and waiting are cut from the top of a stack. Most are
// known by the linker section that they lie in. These prefixes find those that lie elsewhere.
const Functions kLocking{
    "rwsem_",         "__mutex_",     "mutex_",         "osq_lock",        "down_",
    "__down",         "up_read",      "up_write",       "downgrade_write", "percpu_rwsem_",
    "percpu_down_",   "percpu_up_",   "__percpu_down_", "__percpu_up_",    "queued_",
    "native_queued_", "__pv_queued_", "do_raw_",        "_raw_",           "raw_spin_rq_",
    "rt_mutex_",      "__rt_mutex_",  "rtlock_",        "rt_spin_",        "rt_read_",
    "rt_write_",      "rwbase_",      "__rwbase_",      "ww_mutex_",       "wait_woken"};

bool starts_with_any(std::string_view name, Functions prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

struct Frame {
  std::optional<Symbol> function;
  std::uint64_t address;

  [[nodiscard]] std::string_view name() const { return function ? function->base_name() : ""; }
};

using Frames = std::vector<Frame>;

bool is_plumbing(const Catalog& catalog, const Frame& frame) {
  return !frame.function || starts_with_any(frame.name(), kTracing) ||
         starts_with_any(frame.name(), kLocking) ||
         catalog.symbols->is_scheduler_or_lock_code(frame.address);
}

// Skips the innermost frames that are the lock's own work, so that they are not taken for its
// caller. In a release, those are the wake-up and the unlock function that made it. In a wait for a
// percpu-rwsem, they can be rcu_sync_enter() and the RCU functions that it called.
Frames::const_iterator skip_inner_work(const Frames& frames, Doing doing) {
  const auto top = frames.begin() + std::min<std::ptrdiff_t>(std::ssize(frames), LB_UNLOCK_DEPTH);
  const auto found = std::find_if(frames.begin(), top, [&](const Frame& frame) {
    if (doing == Doing::kAnything) return frame.name() == "rcu_sync_enter";
    return doing == Doing::kUnlocking &&
           (frame.name() == "percpu_up_write" || frame.name() == "rcuwait_wake_up" ||
            (starts_with_any(frame.name(), kLocking) &&
             !frame.name().starts_with("percpu_rwsem_")));
  });
  return found == top ? frames.begin() : found + 1;
}

// Names the system call that the stack is in. An entry function that ends in a tail call leaves no
// frame, and the name is then taken from its helper, such as ksys_write().
std::string syscall_in(const Frames& frames) {
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    if (const auto call = arch::syscall_entered_by(frame->name()); !call.empty())
      return std::string(call);
    for (const std::string_view prefix : {"__do_sys_", "__se_sys_", "ksys_"}) {
      if (frame->name().starts_with(prefix))
        return std::string(frame->name().substr(prefix.size()));
    }
    if (frame->name() == "vm_mmap_pgoff" && frame != frames.rbegin() &&
        arch::dispatches_syscalls((frame - 1)->name())) {
      return "mmap";
    }
  }
  return {};
}

}  // namespace

std::vector<std::string_view> Stack::functions() const {
  std::vector<std::string_view> names;
  names.reserve(frames.size());
  for (const std::string_view frame : frames)
    names.push_back(frame.substr(0, frame.find_first_of(".+")));
  return names;
}

Stack symbolise(const Catalog& catalog, std::span<const __u64> addresses, Doing doing) {
  Frames frames;
  // A call that never returns can be a function's last instruction, so look one byte back.
  for (const auto address : addresses)
    frames.push_back({catalog.function_at(address - 1), address});
  Stack stack{
      .syscall = syscall_in(frames),
      .is_whole = std::ranges::all_of(frames, [](auto& each) { return !each.name().empty(); })};
  auto frame = std::find_if_not(skip_inner_work(frames, doing), frames.cend(),
                                [&](const Frame& each) { return is_plumbing(catalog, each); });
  if (frame != frames.end()) {
    stack.caller = frame->name();
    stack.module = frame->function->module;
  }
  for (; frame != frames.end(); ++frame) {
    stack.frames.push_back(frame->function ? fmt::format("{}+{:#x}", frame->function->name,
                                                         frame->address - frame->function->start)
                                           : "?");
  }
  return stack;
}

std::vector<lb_code_range> unlock_code(const SymbolTable& symbols) {
  std::vector<lb_code_range> ranges;
  for (const Unlocker& unlocker : kUnlockers) {
    for (const Symbol& function : symbols.functions_named(unlocker.function)) {
      ranges.push_back(
          {function.start, static_cast<__u32>(function.size), unlocker.families, unlocker.refutes});
    }
  }
  ranges.resize(std::min<std::size_t>(ranges.size(), LB_CODE_RANGES));
  return ranges;
}

}  // namespace lockblame::bpf
