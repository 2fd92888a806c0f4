#include "bpf/symbols/awaited.h"

#include <algorithm>
#include <set>

namespace lockblame::bpf {
namespace {

// A wait_queue_entry is five words. A page's or a bit's has its key in the words before.
enum : std::size_t { kEntryTask = 1, kEntryWaker, kEntryNext, kEntryPrevious, kEntryWords };
constexpr std::size_t kPageKeyWords = 2;
constexpr std::size_t kBitKeyWords = 3;

Address first_of(std::initializer_list<Object> pointers) {
  const auto* found = std::ranges::find_if(pointers, [](auto& each) { return bool(each); });
  return found == pointers.end() ? 0 : found->number();
}

// The entry must be the only one in the queue of a request. Linux 7.3 has channels in between.
Awaited fuse_request_with(const Places& places, Address node, Address next) {
  const Object request = places.containing("fuse_req", "waitq.head", next);
  if (request.at("waitq.head.next").number() != node) return {};
  return {{.filesystem = "fuse"}, first_of({request.at("chan"), request.at("fm.fc")})};
}

Awaited page_at(const Places& places, Address folio) {
  const Address mapping = places.as("folio", folio).at("mapping").number();
  if (mapping % 8 != 0) return {};  // anonymous memory
  const Object inode = places.as("address_space", mapping).at("host");
  Awaited found{places.of_inode(inode.number())};
  if (found.place.filesystem.starts_with("fuse")) {
    const Object mount = places.as("fuse_mount", inode.at("i_sb.s_fs_info").number());
    found.fuse_connection = first_of({mount.at("fc.chan"), mount.at("fc")});
  }
  return found;
}

// Finds when the NFS request began that `task` is waiting for. Such a task sleeps on the field
// tk_runstate of its rpc_task, and `bits` may be that field's address. The guess is believed only
// if the rpc_task around it names the task's process as its owner.
Awaited remote_call_with(const Places& places, Address bits, Address task) {
  const Object request = places.containing("rpc_task", "tk_runstate", bits);
  if (request.at("tk_owner").number() != places.as("task_struct", task).at("tgid").number())
    return {};
  return {.request_start = request.at("tk_start").number()};
}

Awaited by_queue_entry(const Places& places, const StackWords& stack, event::CauseKind kind) {
  const auto words = stack.words;
  for (std::size_t i = kBitKeyWords; i + kEntryWords <= words.size(); ++i) {
    const Address node = stack.from + (i + kEntryNext) * sizeof(Address);
    // An entry that has left its queue points at itself.
    if (words[i + kEntryTask] != stack.task || words[i + kEntryNext] == node) continue;
    const auto waker = places.catalog().function_at(words[i + kEntryWaker]);
    if (!waker) continue;
    Awaited found;
    if (waker->base_name() == "wake_page_function") {
      found = page_at(places, words[i - kPageKeyWords]);
    } else if (kind == event::CauseKind::kNfs) {
      found = remote_call_with(places, words[i - kBitKeyWords], stack.task);
    } else if (waker->base_name() == "wake_bit_function") {
      const Object buffer = places.as("buffer_head", words[i - kBitKeyWords]);
      found.place = places.of_disk(buffer.at("b_bdev.bd_disk.bdi").number());
    } else {
      found = fuse_request_with(places, node, words[i + kEntryNext]);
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
  constexpr std::size_t kMostTried = 48;
  std::set<Address> tried;
  for (const Address word : stack.words) {
    const bool may_be_object = static_cast<std::int64_t>(word) < 0 && word % 8 == 0 &&
                               word - stack.from >= stack.words.size_bytes();
    if (!may_be_object || !tried.insert(word).second) continue;
    if (Place place = place_at(places, word); place != Place{}) return place;
    if (tried.size() == kMostTried) break;
  }
  return {};
}

}  // namespace

Awaited find_awaited(const Places& places, const StackWords& stack, event::CauseKind kind) {
  using event::CauseKind;
  if (kind == CauseKind::kPage || kind == CauseKind::kFuse || kind == CauseKind::kNfs)
    return by_queue_entry(places, stack, kind);
  if (kind == CauseKind::kJournal) return {by_pointer(places, stack, journal_at)};
  if (kind == CauseKind::kWriteback) return {by_pointer(places, stack, flushed_disk_at)};
  return kind == CauseKind::kDisk ? Awaited{by_pointer(places, stack, queue_at)} : Awaited{};
}

Address fuse_connection_served_by(const Places& places, const lb_open_file& file) {
  const Object table = places.as("task_struct", file.task).at("files.fdt");
  if (file.descriptor >= table.at("max_fds").number()) return 0;
  const Address device = table.at("fd")[file.descriptor].at("private_data").number();
  const Object served = places.as("fuse_dev", device);
  return first_of({served.at("chan"), served.at("fc")});
}

bool has_awaited_type(const Types& module) {
  return std::ranges::any_of(
      std::array{"fuse_req", "journal_s", "xlog", "rpc_task"},
      [&](const char* type) { return module.find_struct(type).has_value(); });
}

}  // namespace lockblame::bpf
