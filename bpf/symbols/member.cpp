#include "bpf/symbols/member.h"

#include <algorithm>
#include <map>
#include <set>

#include "bpf/symbols/lock.h"

namespace lockblame::bpf {
namespace {

const std::set<std::string_view> kSleepingLocks{"mutex",     "rw_semaphore", "percpu_rw_semaphore",
                                                "semaphore", "rt_mutex",     "rt_mutex_base"};

// Generic structs whose names say nothing about what the lock guards. A lock inside one is named
// after the member that holds the wrapper: "address_space.i_pages", and not "xarray.xa_lock".
const std::set<std::string_view> kWrappers{"qspinlock",
                                           "qrwlock",
                                           "rwbase_rt",
                                           "raw_spinlock",
                                           "spinlock",
                                           "rwlock_t",
                                           "rwlock",
                                           "seqlock_t",
                                           "seqlock",
                                           "lockref",
                                           "socket_lock_t",
                                           "local_lock_t",
                                           "wait_queue_head",
                                           "swait_queue_head",
                                           "completion",
                                           "xarray",
                                           "maple_tree",
                                           "idr",
                                           "ida",
                                           "sk_buff_head",
                                           "percpu_counter",
                                           "ratelimit_state",
                                           "ww_mutex",
                                           "mrlock_t",
                                           "blocking_notifier_head"};

// Locks that the kernel's source knows by another name than their member's name in BTF.
const std::map<std::string, std::string, std::less<>> kUsualNames{
    {"dentry.d_lockref", "dentry.d_lock"}};

// Looks for a struct named `wanted` at `offset` in `type`, and appends the members that lead to it
// to `steps`. It backtracks, because several members of a union can cover the same offset.
bool descend(const BtfType& type, std::uint64_t offset, std::string_view wanted,
             std::vector<Member>& steps) {
  if (offset == 0 && type.name() == wanted) return true;
  for (Member member : type.members()) {
    if (offset < member.offset || offset - member.offset >= member.type.size()) continue;
    while (const auto element = member.type.element()) {
      member.offset += (offset - member.offset) / element->size() * element->size();
      member.type = *element;
    }
    steps.push_back(member);
    if (descend(member.type, offset - member.offset, wanted, steps)) return true;
    steps.pop_back();
  }
  return false;
}

void append(std::string& path, std::string_view member) {
  member.remove_prefix(std::min(member.find_first_not_of('_'), member.size()));
  path.append(path.empty() ? "" : ".").append(member);
}

}  // namespace

std::optional<LockMember> find_lock_member(const BtfType& type, std::uint64_t offset,
                                           unsigned flags) {
  // The first step stands for the outermost type. If that is an array, the step becomes the element
  // that contains the offset.
  std::vector<Member> steps{{"", 0, type}};
  while (const auto element = steps[0].type.element()) {
    if (element->size() == 0) return std::nullopt;
    steps[0] = {"", offset / element->size() * element->size(), *element};
  }
  const Member whole = steps[0];
  const std::string_view kind = kind_of(flags);
  if (!descend(whole.type, offset - whole.offset, struct_of(flags), steps)) return std::nullopt;

  LockMember found{.whole = type};
  std::uint64_t position = 0;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    const std::string_view inside = steps[i].type.name();
    const bool in_lock = kSleepingLocks.contains(inside);
    // The name stops at a generic wrapper or at a sleeping lock. But a wait for the spinlock inside
    // a sleeping lock is not a wait for that lock, so its name goes on, as in
    // "inode.i_rwsem.wait_lock".
    if (kWrappers.contains(inside) || (in_lock && kind != "spinlock")) break;
    position += steps[i].offset;
    if (!inside.empty() && !in_lock) {
      found.name = inside;
      found.owner = steps[i].type;
      found.owner_offset = position;
    }
    append(found.path, steps[i + 1].name);
    if (found.owner) append(found.name, steps[i + 1].name);
  }
  if (const auto usual = kUsualNames.find(found.name); usual != kUsualNames.end()) {
    found.name = usual->second;
  }
  return found;
}

}  // namespace lockblame::bpf
