#pragma once

#include "bpf/symbols/topology.h"

namespace lockblame::bpf {

// A reader of kernel memory that is safe to use when the physical page is only a guess. Having a
// struct page does not make a page safe to read: a read of one that is poisoned, offline or not yet
// accepted by a confidential guest can stop the machine. So this reads the struct page first, and
// allows reads only of page tables and pages that a program could have mapped.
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
  // The values of PGTY_table and PGTY_hugetlb, which from Linux 6.12 are kept in the top byte of a
  // page's page_type. They are empty on older kernels, where each type clears one bit instead.
  std::optional<std::uint32_t> table_type_;
  std::optional<std::uint32_t> huge_type_;
};

}  // namespace lockblame::bpf
