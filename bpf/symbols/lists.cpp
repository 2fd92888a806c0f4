#include "bpf/symbols/lists.h"

namespace lockblame::bpf {

std::optional<std::vector<Address>> entries_of_list(const Memory& memory, Address head,
                                                    std::size_t most) {
  std::vector<Address> entries;
  for (Address previous = head; head != 0 && entries.size() <= most;) {
    const Address entry = memory.number(previous);
    if (entry == 0 || memory.number(entry + sizeof(Address)) != previous) break;
    if (entry == head) return entries;
    entries.push_back(previous = entry);
  }
  return std::nullopt;
}

}  // namespace lockblame::bpf
