// Searches a sleeping task's kernel stack for the object that the task is waiting on. The task
// needs that object again when it wakes, so the object's address is somewhere on the stack. So is
// the task's own entry in the object's wait queue.
#pragma once

#include <span>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/symbols/place.h"

namespace lockblame::bpf {

// The innermost part of a sleeping task's stack. Some words are left over from earlier calls.
struct StackWords {
  Address task = 0;
  Address from = 0;
  std::span<const __u64> words;
};

// A wait_queue_entry on the stack that belongs to this task and is in a queue now.
struct QueueEntry {
  std::size_t index = 0;  // of its first word
  Address node = 0;       // the address of its list_head
  Address next = 0;       // the head of the queue, if no other entry comes after this one
  std::string_view waker;
};

// A task that waits for a page, or in wait_on_bit(), keeps the address that it waits on in the
// words just before its wait_queue_entry. queue_entries_in() lists only entries with at least this
// many words before them, so callers can read those words without a bounds check.
inline constexpr std::size_t kWordsBeforeAnEntry = 3;

std::vector<QueueEntry> queue_entries_in(const Catalog& catalog, const StackWords& stack);

// The first `most` different words that may be addresses of kernel objects, innermost first.
std::vector<Address> pointers_in(const StackWords& stack, std::size_t most);

// Reads RAM, and the copied part of one task's stack as well. Some objects, such as the request of
// a call to flock(), are on that stack, and the guarded reader `ram` refuses to read kernel stacks.
class RamAndStack : public Memory {
 public:
  RamAndStack(const Memory& ram, const StackWords& stack) : ram_(ram), stack_(stack) {}

  bool read(Address address, std::span<std::byte> into) const override;
  [[nodiscard]] const Memory& unguarded() const override { return ram_.unguarded(); }

 private:
  const Memory& ram_;
  StackWords stack_;
};

}  // namespace lockblame::bpf
