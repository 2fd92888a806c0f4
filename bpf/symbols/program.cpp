#include "bpf/symbols/program.h"

#include <algorithm>
#include <cstring>

#include "bpf/arch/arch.h"
#include "bpf/symbols/paths.h"

namespace lockblame::bpf {

Program::Program(const Places& places, const Memory& pages, const Paging& paging, Address task)
    : places_(places), pages_(pages), paging_(paging), task_(places.as("task_struct", task)) {}

// Reads the program's memory. The result is cut short at the first page that is not in RAM.
std::string Program::bytes_at(Address address, std::size_t size) const {
  const Address table = task_.at("mm.pgd").number();
  constexpr std::size_t kPiece = 128;  // the most that one read can take; never crosses a page
  std::string bytes;
  while (bytes.size() < size && table != 0 && paging_.physical_base != 0) {
    const Address next = address + bytes.size();
    std::string part(std::min(size - bytes.size(), kPiece - next % kPiece), 0);
    const auto place = arch::physical_address(pages_, paging_, table, next);
    if (!place ||
        !pages_.read(paging_.physical_base + *place, std::as_writable_bytes(std::span(part))))
      break;
    bytes += part;
  }
  return bytes;
}

template <class Number>
Number Program::number_at(Address address) const {
  Number number = 0;
  const std::string bytes = bytes_at(address, sizeof number);
  if (bytes.size() == sizeof number) std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

std::uint64_t Program::word_at(Address address) const {
  return number_at<std::uint64_t>(address);
}

std::uint32_t Program::half_word_at(Address address) const {
  return number_at<std::uint32_t>(address);
}

std::string Program::command_line() const {
  const Address start = task_.at("mm.arg_start").number();
  const Address size = task_.at("mm.arg_end").number() - start;
  std::string line = bytes_at(start, std::min<Address>(size, kLongestCommandLine));
  line.erase(line.find_last_not_of('\0') + 1);
  std::ranges::replace(line, '\0', ' ');
  return line;
}

// Finds the vm_area_struct that covers an address. The mappings are in a maple tree. A pointer to a
// node has that node's kind in its low byte, and each pivot is the last address under its slot. The
// tree may change during the walk, so the mapping that is found is checked at the end.
Object Program::mapping_at(Address address) const {
  enum : Address { kLeaf = 1, kBranchWithGaps = 3, kLowByte = 0xff };
  constexpr int kMostLevels = 8;
  Address entry = task_.at("mm.mm_mt.ma_root").number();
  for (int level = 0; level < kMostLevels; ++level) {
    const Address kind = entry >> 3 & 0xf;
    const bool has_gaps = kind == kBranchWithGaps;
    const Object node =
        places_.as(has_gaps ? "maple_arange_64" : "maple_range_64", entry & ~Address{kLowByte});
    std::size_t slot = 0;
    for (const std::size_t pivots = has_gaps ? 9 : 15; slot < pivots; ++slot) {
      const Address last = node.at("pivot")[slot].number();
      if (address <= last || last == 0) break;
    }
    entry = node.at("slot")[slot].number();
    if (kind == kLeaf) break;
  }
  const Object mapping = places_.as("vm_area_struct", entry);
  const bool fits = mapping.at("vm_mm").number() == task_.at("mm").number() &&
                    mapping.at("vm_start").number() <= address &&
                    address < mapping.at("vm_end").number();
  return fits ? mapping : places_.as("vm_area_struct", 0);
}

std::optional<UserFrame> Program::frame_at(Address code) const {
  constexpr std::uint64_t kExecutable = 4;
  const Object mapping = mapping_at(code);
  const Object file = mapping.at("vm_file");
  if ((mapping.at("vm_flags").number() & kExecutable) == 0 || file.number() == 0)
    return std::nullopt;
  return UserFrame{
      file.at("f_path.dentry.d_name.name").text(),
      path_of_file(places_, file.number(), root_of(places_, task_.address())),
      file.at("f_inode.i_size").number(),
      code - mapping.at("vm_start").number() + mapping.at("vm_pgoff").number() * arch::page_size()};
}

// 1 is subtracted from each return address before it is looked up. A call can be a function's last
// instruction, and only the byte before the return address is sure to be in the calling function.
std::vector<UserFrame> Program::frames(const Object& saved_registers) const {
  constexpr Address kWord = sizeof(Address);
  const arch::UserRegisters registers = arch::user_registers(saved_registers);
  std::vector<UserFrame> found;
  const auto add = [&](Address code) {
    auto frame = frame_at(code);
    if (frame) found.push_back(std::move(*frame));
    return frame.has_value();
  };
  if (!add(registers.code)) return found;
  // The C library's wrapper of a system call sets up no frame, so following frame pointers would
  // miss its caller. That caller is taken from the link register or from the top of the stack.
  const auto return_address_in = [this](Address frame) {
    return arch::plain_code_address(word_at(frame + kWord));
  };
  const Address latest = registers.link != 0 ? registers.link : word_at(registers.stack);
  if (latest != return_address_in(registers.frame) && arch::ends_in_call(word_at(latest - kWord)))
    add(latest - 1);
  Address lowest = registers.stack;
  for (Address frame = registers.frame; frame >= lowest && found.size() < kMostFrames;
       frame = word_at(frame)) {
    if (!add(return_address_in(frame) - 1)) break;
    lowest = frame + 2 * kWord;
  }
  return found;
}

Paging find_paging(const Places& places, const Memory& pages, Address own_task) {
  constexpr std::uint64_t kMark = 0x6c6f'636b'626c'616d;
  constexpr std::uint64_t kFarthest = 8ULL << 40;
  const volatile std::uint64_t mark = kMark;
  // `own_task` is Paging::physical_base plus the task's physical address. So the search for that
  // base starts at the task's address and goes downwards.
  const Address nearest = own_task - own_task % arch::physical_base_alignment();
  for (Address below = 0; below < kFarthest; below += arch::physical_base_alignment()) {
    for (const int depth : arch::page_table_depths()) {
      const Paging guess{nearest - below, depth};
      if (Program(places, pages, guess, own_task).word_at(reinterpret_cast<Address>(&mark)) ==
          kMark)
        return guess;
    }
  }
  return {};
}

}  // namespace lockblame::bpf
