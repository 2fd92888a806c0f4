#pragma once

#include "bpf/symbols/object.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf {

// A reader of kernel memory that is safe to use with pointers that are only guesses. The kernel
// lets a probe read a device's registers, and even reading one can upset the device. So this reads
// only RAM, its struct pages and the kernel's image.
class Ram : public Memory {
 public:
  Ram(const Memory& all, const Catalog& catalog, const PageMap& pages);

  bool read(Address address, std::span<std::byte> into) const override;
  [[nodiscard]] const Memory& unguarded() const override { return all_; }

 private:
  [[nodiscard]] Address page_of(Address address) const;
  [[nodiscard]] bool contains(Address address) const;

  const Memory& all_;
  std::shared_ptr<const SymbolTable> symbols_;
  PageMap pages_;
  std::uint64_t page_struct_size_;
};

}  // namespace lockblame::bpf
