#include "bpf/symbols/unwinder.h"

#include <algorithm>
#include <ranges>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {
namespace {

enum : std::uint8_t { kFromCallersStack = 1, kFromFrame = 4, kFromStack = 5 };
constexpr std::uint8_t kOrdinaryCall = 0;
constexpr Address kWord = sizeof(Address);

}  // namespace

Unwinder::Unwinder(const Memory& memory, const Catalog& catalog)
    : memory_(memory), catalog_(catalog) {
  constexpr std::size_t kMostModules = 4096;
  const SymbolTable& symbols = *catalog.symbols;
  const Address places = symbols.marker("__start_orc_unwind_ip");
  if (places == 0) return;
  tables_.push_back({places, symbols.marker("__start_orc_unwind"),
                     (symbols.marker("__stop_orc_unwind_ip") - places) / sizeof(std::int32_t)});
  const auto type = catalog.find_struct("module");
  const Address head = symbols.address_of("modules");
  if (!type || head == 0) return;
  for (Address link = memory.number(head);
       link != head && link != 0 && tables_.size() < kMostModules; link = memory.number(link)) {
    const Object module(memory, type, link - type->member("list")->offset);
    tables_.push_back({module.at("arch.orc_unwind_ip").number(),
                       module.at("arch.orc_unwind").number(), module.at("arch.num_orcs").number()});
  }
}

// The code address from which rule `index` applies. The table stores it as a signed 32-bit distance
// from the table entry's own address.
Address Unwinder::place_in(const OrcTable& table, std::size_t index) const {
  const Address entry = table.places + index * sizeof(std::int32_t);
  return entry + static_cast<std::int32_t>(memory_.number(entry, sizeof(std::int32_t)));
}

Unwinder::OrcRule Unwinder::rule_at(Address code) {
  static_assert(sizeof(OrcRule) == 6);
  const auto [known, is_new] = rules_.try_emplace(code);
  if (!is_new) return known->second;
  // One module's table can span another module's code, so several tables may cover the address. The
  // right rule is the one that begins closest before it.
  Address nearest = 0;
  for (const OrcTable& table : tables_) {
    if (table.count == 0 || code < place_in(table, 0) || code >= place_in(table, table.count - 1))
      continue;
    const std::size_t index =
        *std::ranges::partition_point(std::views::iota(std::size_t{0}, table.count),
                                      [&](std::size_t i) { return place_in(table, i) <= code; }) -
        1;
    if (place_in(table, index) < nearest) continue;
    nearest = place_in(table, index);
    if (!memory_.read(table.rules + index * sizeof(OrcRule),
                      std::as_writable_bytes(std::span(&known->second, 1))))
      known->second = {};
  }
  return known->second;
}

// Unwinds one frame. Kernel stacks are mapped in the same region as devices' registers, which are
// unsafe to read, so a pointer that leads outside this stack is not followed.
std::optional<arch::KernelRegisters> Unwinder::caller_of(const arch::KernelRegisters& callee,
                                                         Address stack_end) {
  const auto word_at = [&](Address place) {
    return place >= callee.stack && place < stack_end ? memory_.number(place) : 0;
  };
  // Without ORC tables, this rule follows the frame pointer. That points at the caller's saved
  // frame pointer, which is followed by the return address.
  OrcRule rule{2 * kWord, -2 * static_cast<int>(kWord), kFromFrame, kFromCallersStack};
  if (!tables_.empty()) rule = rule_at(callee.code - 1);
  const bool is_known = rule.stack_base == kFromStack || rule.stack_base == kFromFrame;
  if (!is_known || rule.kind != kOrdinaryCall) return std::nullopt;
  const Address stack =
      (rule.stack_base == kFromStack ? callee.stack : callee.frame) + rule.stack_offset;
  const Address code = word_at(stack - kWord);
  if (code == 0) return std::nullopt;
  arch::KernelRegisters caller{arch::plain_kernel_address(code), stack, callee.frame};
  if (rule.frame_base == kFromCallersStack) caller.frame = word_at(stack + rule.frame_offset);
  if (rule.frame_base == kFromFrame) caller.frame = word_at(callee.frame + rule.frame_offset);
  return caller;
}

std::vector<__u64> Unwinder::frames_of(Address task, Address stack_end) {
  std::vector<__u64> frames;
  std::optional registers = arch::switched_out_registers(
      memory_, Object(memory_, catalog_.find_struct("task_struct"), task));
  for (; registers && registers->code != 0 && frames.size() < LB_FRAMES;
       registers = caller_of(*registers, stack_end)) {
    if (!catalog_.symbols->is_scheduler_or_lock_code(registers->code))
      frames.push_back(registers->code);
  }
  return frames;
}

}  // namespace lockblame::bpf
