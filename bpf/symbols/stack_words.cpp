#include "bpf/symbols/stack_words.h"

#include <algorithm>

namespace lockblame::bpf {

std::vector<QueueEntry> queue_entries_in(const Catalog& catalog, const StackWords& stack) {
  // The five words of a wait_queue_entry.
  enum : std::size_t { kFlags, kTask, kWaker, kNext, kPrevious, kWords };
  const auto words = stack.words;
  std::vector<QueueEntry> entries;
  for (std::size_t i = kWordsBeforeAnEntry; i + kWords <= words.size(); ++i) {
    const Address node = stack.from + (i + kNext) * sizeof(Address);
    // An entry that has left its queue points at itself.
    if (words[i + kTask] != stack.task || words[i + kNext] == node) continue;
    if (const auto waker = catalog.function_at(words[i + kWaker]))
      entries.push_back({i, node, words[i + kNext], waker->base_name()});
  }
  return entries;
}

std::vector<Address> pointers_in(const StackWords& stack, std::size_t most) {
  std::vector<Address> pointers;
  for (const Address word : stack.words) {
    const bool may_be_object = static_cast<std::int64_t>(word) < 0 && word % 8 == 0 &&
                               word - stack.from >= stack.words.size_bytes();
    if (may_be_object && pointers.size() < most && std::ranges::count(pointers, word) == 0)
      pointers.push_back(word);
  }
  return pointers;
}

bool RamAndStack::read(Address address, std::span<std::byte> into) const {
  const auto copy = std::as_bytes(stack_.words);
  const Address offset = address - stack_.from;
  if (offset >= copy.size()) return ram_.read(address, into);
  if (into.size() > copy.size() - offset) return false;
  std::ranges::copy(copy.subspan(offset, into.size()), into.begin());
  return true;
}

}  // namespace lockblame::bpf
