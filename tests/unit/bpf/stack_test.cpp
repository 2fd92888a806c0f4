#include "bpf/symbols/stack.h"

#include <gmock/gmock.h>

#include "tests/unit/bpf/fake_kernel.h"

namespace lockblame::bpf {
namespace {

using testing::ElementsAre;

constexpr __u64 kStackText = 0xffffffff81000000;
constexpr __u64 kProbe = 0xffffffffc0900010;

const Catalog kCatalog = catalog_of(nullptr, R"(ffffffff81000000 T _stext
ffffffff810000f0 T __pfx_bpf_trace_run2
ffffffff81000100 T bpf_trace_run2
ffffffff81000200 T try_to_wake_up
ffffffff81000300 t rwsem_wake.isra.0
ffffffff81000400 T up_write
ffffffff81000500 t filename_create.part.0
ffffffff81000600 t __do_sys_mkdir
ffffffff81000600 T __x64_sys_mkdir
ffffffff81000700 T __sched_text_start
ffffffff81000700 t sleeps_on_a_lock
ffffffff81000800 T __sched_text_end
ffffffff81000900 T _etext
ffffffffc0001000 t ext4_create	[ext4]
ffffffffc0001100 t ext4_last	[ext4]
ffffffffc0800000 t other	[xfs]
ffffffffc0900000 t bpf_prog_1234_lb_end	[bpf]
)");

TEST(Stack, TheCallerIsTheFirstFrameOutsideTracingAndLocking) {
  const std::vector<__u64> frames{kProbe, kStackText + 0x110, kStackText + 0x710,
                                  kStackText + 0x5b1, kStackText + 0x66c};
  const Stack stack = symbolise(kCatalog, frames, Doing::kLocking);
  EXPECT_EQ(stack.caller, "filename_create");
  EXPECT_EQ(stack.syscall, "mkdir");
  EXPECT_THAT(stack.frames, ElementsAre("filename_create.part.0+0xb1", "__x64_sys_mkdir+0x6c"));
}

TEST(Stack, AWakeUpIsPlumbingOnlyInARelease) {
  const std::vector<__u64> frames{kProbe, kStackText + 0x210, kStackText + 0x310,
                                  kStackText + 0x410, 0xffffffffc0001020};
  EXPECT_EQ(symbolise(kCatalog, frames, Doing::kUnlocking).caller, "ext4_create");
  EXPECT_EQ(symbolise(kCatalog, frames, Doing::kLocking).caller, "try_to_wake_up");
}

TEST(Stack, AFrameOutsideEveryFunctionShowsNoAddress) {
  const std::vector<__u64> frames{kStackText + 0x510, 0xffffffffc0400000, kStackText + 0x950};
  EXPECT_THAT(symbolise(kCatalog, frames, Doing::kLocking).frames,
              ElementsAre("filename_create.part.0+0x10", "?", "?"));
}

TEST(Stack, UnlockFunctionsAreFoundWhateverTheCompilerCalledThem) {
  const auto ranges = unlock_code(*kCatalog.symbols);
  ASSERT_EQ(ranges.size(), 2);
  EXPECT_EQ(ranges[0].start, kStackText + 0x300);
  EXPECT_EQ(ranges[0].size, 0x100);
}

TEST(Kallsyms, LocklessDataHasNoNameButStillEndsItsNeighbour) {
  const Catalog catalog = catalog_of(nullptr, R"(1000 T _stext
1010 t __event_disable
2000 T _etext
3000 D _sdata
3010 d first_lock
3020 d print_fmt_one
3030 d __tracepoint_one
3040 d second_lock
4000 B _end
)");
  EXPECT_EQ(catalog.function_at(0x1010).value().name, "__event_disable");
  EXPECT_EQ(catalog.data_at(0x3010).value().size, 0x10);
  EXPECT_FALSE(catalog.data_at(0x3020));
  EXPECT_FALSE(catalog.data_at(0x3038));
  EXPECT_EQ(catalog.data_at(0x3040).value().name, "second_lock");
}

TEST(Kallsyms, HiddenAddressesAndBrokenLinesGiveNoSymbols) {
  const Catalog hidden =
      catalog_of(nullptr, "0000000000000000 T _stext\n0000000000000000 T schedule\n\nff\nzz T x\n");
  EXPECT_TRUE(hidden.symbols->empty());
  EXPECT_FALSE(hidden.function_at(1));
  const Catalog cut_short = catalog_of(nullptr, "a0 T first\t\nb0 T second\t[\nc0 T third\t[xf");
  EXPECT_TRUE(cut_short.module_symbols->empty());
}

}  // namespace
}  // namespace lockblame::bpf
