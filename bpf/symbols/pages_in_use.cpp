#include "bpf/symbols/pages_in_use.h"

#include "bpf/arch/arch.h"
#include "bpf/probes/kernel/config.h"

namespace lockblame::bpf {

PagesInUse::PagesInUse(const Memory& ram, const Catalog& catalog, const PageMap& pages)
    : ram_(ram),
      page_type_(catalog.find_struct("page")),
      pages_(pages),
      table_type_(catalog.types->enumerator("pagetype", "PGTY_table")),
      huge_type_(catalog.types->enumerator("pagetype", "PGTY_hugetlb")) {
  for (const char* flag : {"PG_hwpoison", "PG_reserved"}) {
    if (const auto bit = catalog.types->enumerator("pageflags", flag))
      unsafe_flags_ |= 1ULL << *bit;
  }
}

bool PagesInUse::is_in_use(Address address) const {
  constexpr std::uint32_t kOldTableType = ~0x200U;
  if (!page_type_ || address - pages_.linear_start >= pages_.linear_size) return false;
  const Address page = pages_.page_origin + address / arch::page_size() * page_type_->size();
  // A struct page begins with its flags, and then the link from a tail page to its head.
  const Address head_page = lb_head_page(page, ram_.number(page + sizeof(Address)));
  if (((ram_.number(page) | ram_.number(head_page)) & unsafe_flags_) != 0) return false;
  const Object head(ram_, page_type_, head_page);
  const auto type = static_cast<std::uint32_t>(head.at("page_type").number());
  if (table_type_ ? type >> 24 == table_type_ : type == kOldTableType) return true;
  // A page without a type keeps its number of mappings, less 1, in the same word as page_type. So a
  // value of -1 or more means an ordinary page.
  const bool is_ordinary = static_cast<std::int32_t>(type) >= -1 || type >> 24 == huge_type_;
  return is_ordinary && head.at("_refcount.counter").number() != 0;
}

bool PagesInUse::read(Address address, std::span<std::byte> into) const {
  return is_in_use(address) && ram_.read(address, into);
}

}  // namespace lockblame::bpf
