#include "bpf/symbols/ram.h"

#include "bpf/arch/arch.h"

namespace lockblame::bpf {

Ram::Ram(const Memory& all, const Catalog& catalog, const PageMap& pages)
    : all_(all), symbols_(catalog.symbols), pages_(pages) {
  const auto page = catalog.types->find_struct("page");
  page_struct_size_ = page ? page->size() : 0;
}

Address Ram::page_of(Address address) const {
  return pages_.page_origin + address / arch::page_size() * page_struct_size_;
}

// The known bounds of the linear map are wider than the RAM in it. So an address within them is
// accepted only if it has a readable struct page, which only RAM has.
bool Ram::contains(Address address) const {
  if (arch::is_in_kernel_image(address, *symbols_)) return true;
  const Address first_page = page_of(pages_.linear_start);
  if (address - first_page < page_of(pages_.linear_start + pages_.linear_size) - first_page)
    return true;
  std::byte any{};
  return address - pages_.linear_start < pages_.linear_size &&
         all_.read(page_of(address), {&any, 1});
}

bool Ram::read(Address address, std::span<std::byte> into) const {
  return contains(address) && all_.read(address, into);
}

}  // namespace lockblame::bpf
