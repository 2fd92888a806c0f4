// On some kernels, bpf_get_stack() can copy more frames than the probe asked for, so the probes
// leave spare room after each buffer. AddressSanitizer fails these tests if that room is too small.
#include <gtest/gtest.h>

#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

class Overrun : public ::testing::Test, public Machine {
 protected:
  Overrun() { native.frames_copied = LB_MOST_FRAMES_COPIED; }

  Charges wait_a_millisecond() {
    begin(waiter, &spinlock, LB_SPIN);
    pass(kMs);
    end(waiter, &spinlock);
    return take_charges(waiter);
  }

  __u32 spinlock = 1;
  Thread& waiter = add_thread();
};

TEST_F(Overrun, OfTheCallersSparesTheKernelsStack) {
  config.split_caller = 1;
  EXPECT_EQ(wait_a_millisecond(), (Charges{{0, kMs}}));
}

TEST_F(Overrun, OfTheRingsLastEntryStaysInItsTable) {
  tickets.stacks = NATIVE_STACKS - 2;
  EXPECT_EQ(wait_a_millisecond(), (Charges{{0, kMs}}));
  EXPECT_EQ(native.stacks[NATIVE_STACKS - 1].depth, LB_FRAMES);
}

}  // namespace
}  // namespace lockblame::simulated
