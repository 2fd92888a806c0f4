#include "output/analysis/judge/stretch.h"

namespace lockblame::analysis {

bool Stretch::is_significant() const {
  if (is_deadlock) return true;
  const auto example = seen.example();
  if (example->waiter->is_kernel_thread()) return longest_wait >= threshold::kLongWaitOfTheKernel;
  if (longest_wait >= threshold::kLongWait) return true;
  const event::Cause* cause = example->cause();
  const bool is_shortage =
      cause != nullptr && facts_of(cause->kind).nature == event::Nature::kShortage;
  return held_up >= (is_shortage ? threshold::kLeastShortage : threshold::kLeastHarm);
}

}  // namespace lockblame::analysis
