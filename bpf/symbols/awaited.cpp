#include "bpf/symbols/awaited.h"

#include <algorithm>

namespace lockblame::bpf {
namespace {

// A task that waits for a page, or in wait_on_bit(), has a wait_page_key or a wait_bit_key on its
// stack. The key starts with the address of the page, or of the word that has the bit. These
// constants say how many words before the task's wait queue entry each kind of key begins.
constexpr std::size_t kPageKeyWords = 2;
constexpr std::size_t kBitKeyWords = kWordsBeforeAnEntry;
constexpr std::size_t kMostPointersTried = 48;

Address first_of(std::initializer_list<Object> pointers) {
  const auto* found = std::ranges::find_if(pointers, [](auto& each) { return bool(each); });
  return found == pointers.end() ? 0 : found->number();
}

// Finds the connection of the FUSE request that a task waits for. `node` is the task's wait queue
// entry and `next` is what that entry points at. Only one task waits for a request, so `next` must
// be the head of the request's queue and must point back at `node`. On Linux 7.3 a request points
// at a channel, which is then used in place of the connection.
AwaitedObject fuse_request_with(const Places& places, Address node, Address next) {
  const Object request = places.containing("fuse_req", "waitq.head", next);
  if (request.at("waitq.head.next").number() != node) return {};
  return {{.filesystem = "fuse"}, first_of({request.at("chan"), request.at("fm.fc")})};
}

AwaitedObject page_at(const Places& places, Address folio) {
  const Address mapping = places.as("folio", folio).at("mapping").number();
  if (mapping % 8 != 0) return {};  // anonymous memory
  const Object inode = places.as("address_space", mapping).at("host");
  AwaitedObject found{places.of_inode(inode.number())};
  if (found.place.filesystem.starts_with("fuse"))
    found.fuse_connection = fuse_connection_of(places, inode.at("i_sb").number());
  return found;
}

// Finds when the NFS request began that `task` is waiting for. Such a task sleeps on the field
// tk_runstate of its rpc_task, and `bits` may be that field's address. The guess is believed only
// if the rpc_task around it names the task's process as its owner.
AwaitedObject remote_call_with(const Places& places, Address bits, Address task) {
  const Object request = places.containing("rpc_task", "tk_runstate", bits);
  if (request.at("tk_owner").number() != places.as("task_struct", task).at("tgid").number())
    return {};
  return {.request_start = request.at("tk_start").number(),
          .server = request.at("tk_xprt.address_strings")[0].text()};
}

AwaitedObject by_queue_entry(const Places& places, const StackWords& stack, event::CauseKind kind) {
  const auto words = stack.words;
  for (const auto& [i, node, next, waker] : queue_entries_in(places.catalog(), stack)) {
    AwaitedObject found;
    if (waker == "wake_page_function") {
      found = page_at(places, words[i - kPageKeyWords]);
    } else if (kind == event::CauseKind::kNfs) {
      found = remote_call_with(places, words[i - kBitKeyWords], stack.task);
    } else if (waker == "wake_bit_function") {
      const Object buffer = places.as("buffer_head", words[i - kBitKeyWords]);
      found.place = places.of_disk(buffer.at("b_bdev.bd_disk.bdi").number());
    } else {
      found = fuse_request_with(places, node, next);
    }
    if (found.place != Place{} || found.request_start != 0) return found;
  }
  return {};
}

Place journal_at(const Places& places, Address word) {
  const Object journal = places.as("journal_s", word);
  const auto timeout = places.catalog().function_at(journal.at("j_commit_timer.function").number());
  if (timeout && timeout->base_name() == "commit_timeout")
    return places.of_superblock(journal.at("j_private").number());
  const Object log = places.as("xlog", word);
  if (!log || log.at("l_mp.m_log").number() != word) return {};
  return places.of_superblock(log.at("l_mp.m_super").number());
}

Place flushed_disk_at(const Places& places, Address word) {
  return places.of_disk(places.containing("backing_dev_info", "wb_waitq", word).address());
}

Place queue_at(const Places& places, Address word) {
  const Object queue = places.as("request_queue", word);
  if (!queue || queue.at("disk.queue").number() != word) return {};
  return places.of_disk(queue.at("disk.bdi").number());
}

Place by_pointer(const Places& places, const StackWords& stack,
                 Place (*place_at)(const Places&, Address)) {
  for (const Address word : pointers_in(stack, kMostPointersTried)) {
    if (Place place = place_at(places, word); place != Place{}) return place;
  }
  return {};
}

}  // namespace

AwaitedObject find_awaited(const Places& places, const StackWords& stack, event::CauseKind kind) {
  using event::CauseKind;
  if (kind == CauseKind::kPage || has_trait(kind, event::kOnAFileServer))
    return by_queue_entry(places, stack, kind);
  if (kind == CauseKind::kJournal) return {by_pointer(places, stack, journal_at)};
  if (kind == CauseKind::kWriteback) return {by_pointer(places, stack, flushed_disk_at)};
  return kind == CauseKind::kDisk ? AwaitedObject{by_pointer(places, stack, queue_at)}
                                  : AwaitedObject{};
}

// A file scanner is one fanotify group in the kernel. All tasks that wait for its permission share
// one wait queue, so a task's entry in that queue may point at another task and not at the group.
// Each pointer on the stack is therefore tested for being a fanotify group that has waiters. Stacks
// keep stale pointers from earlier calls, so if two groups pass that test, neither is chosen.
Address awaited_scanner(const Places& places, const StackWords& stack) {
  std::vector<Address> groups = pointers_in(stack, kMostPointersTried);
  std::erase_if(groups, [&](Address word) {
    const Object group = places.as("fsnotify_group", word);
    const Object mark =
        places.containing("fsnotify_mark", "g_list", group.at("marks_list.next").number());
    // An inotify group has other data where a fanotify group has this list of the events that are
    // being answered. So checking that the list is well formed rules inotify out.
    const Object events = group.at("fanotify_data.access_list");
    const Object waiters = group.at("fanotify_data.access_waitq.head");
    return mark.at("group").number() != word ||
           events.at("next.prev").number() != events.address() ||
           waiters.at("next").number() == waiters.address();
  });
  return groups.size() == 1 ? groups.front() : 0;
}

Address fuse_connection_of(const Places& places, Address superblock) {
  const Object mount =
      places.as("fuse_mount", places.as("super_block", superblock).at("s_fs_info").number());
  return first_of({mount.at("fc.chan"), mount.at("fc")});
}

Address fuse_connection_served_by(const Places& places, const lb_open_file& file) {
  const Object served = places.as("fuse_dev", file.keys[LB_BY_PRIVATE_DATA]);
  return first_of({served.at("chan"), served.at("fc")});
}

bool has_awaited_type(const Types& module) {
  return std::ranges::any_of(
      std::array{"fuse_req", "journal_s", "xlog", "rpc_task"},
      [&](const char* type) { return module.find_struct(type).has_value(); });
}

}  // namespace lockblame::bpf
