#include "bpf/symbols/pages_in_use.h"

#include <gtest/gtest.h>

#include "bpf/arch/arch.h"
#include "tests/unit/bpf/fake_kernel.h"

namespace lockblame::bpf {
namespace {

constexpr Address kPageAddress = 0xffff888000000000;
constexpr Address kPageArray = 0xffffea0000000000;
constexpr int kPoisonBit = 22;

struct Page {
  const char* what;
  bool is_read;
  std::uint32_t type = ~0U;
  std::uint32_t references = 1;
  std::uint64_t flags = 0;
};

void expect_reads(bool has_numbered_types, const std::vector<Page>& pages) {
  TypeBuilder types;
  const int count = types.structure("atomic_t", 4, {{"counter", 0, types.integer}});
  types.structure("page", 64, {{"page_type", 48, types.integer}, {"_refcount", 52, count}});
  types.enumeration("pageflags", "PG_hwpoison", kPoisonBit);
  if (has_numbered_types) types.enumeration("pagetype", "PGTY_table", 0xf2);
  const Catalog catalog = catalog_of(types.finish(), "");
  for (const Page& page : pages) {
    FakeMemory memory;
    memory.put(kPageArray, page.flags);
    memory.put(kPageArray + 48, page.type, 4);
    memory.put(kPageArray + 52, page.references, 4);
    memory.put(kPageAddress, 42);
    const PagesInUse guarded(
        memory, catalog,
        {kPageArray - kPageAddress / arch::page_size() * 64, kPageAddress, 1 << 30});
    EXPECT_EQ(guarded.number(kPageAddress), page.is_read ? 42 : 0) << page.what;
    EXPECT_EQ(memory.touched.contains(kPageAddress), page.is_read) << page.what;
  }
}

TEST(PagesInUse, OnlyPageTablesAndProgramsPagesAreTouched) {
  expect_reads(true, {{"a mapped page", true, 0},
                      {"a page table", true, 0xf2000000},
                      {"a free or unaccepted page", false, ~0U, 0},
                      {"an offline page", false, 0xf1000000},
                      {"a poisoned page", false, 0, 1, 1U << kPoisonBit}});
  expect_reads(false, {{"a page table", true, ~0x200U}, {"an offline page", false, ~0x100U}});
}

}  // namespace
}  // namespace lockblame::bpf
