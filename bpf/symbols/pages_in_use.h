#pragma once

#include "bpf/symbols/topology.h"

namespace lockblame::bpf {

// Memory for physical addresses that are only guesses. Having a struct page does not make a page
// safe to read: a read of one that is poisoned, offline or not yet accepted by a confidential guest
// can stop the machine. So this reads the struct page first, and reaches only page tables and pages
// that a program could have mapped.
class PagesInUse : public Memory {
 public:
  PagesInUse(const Memory& ram, const Catalog& catalog, const PageMap& pages);

  // The bytes must lie within one page.
  bool read(Address address, std::span<std::byte> into) const override;

 private:
  [[nodiscard]] bool is_in_use(Address address) const;

  const Memory& ram_;
  std::optional<BtfType> page_type_;
  PageMap pages_;
  std::uint64_t unsafe_flags_ = 0;
  // From Linux 6.12 a page's type is a number in the top byte. Before, each type cleared one bit.
  std::optional<std::uint32_t> table_type_;
  std::optional<std::uint32_t> huge_type_;
};

}  // namespace lockblame::bpf
