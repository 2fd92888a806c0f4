#pragma once

#include "output/analysis/judge/blame.h"
#include "output/analysis/judge/stretch.h"
#include "output/analysis/judge/subject.h"

namespace lockblame::analysis {

// A significant stretch, with who is behind it.
struct Harm {
  Subject subject;
  Stretch stretch;
  Blame blame;
};

// The workloads whose own waiting may be the other side of this harm, its own waiter included.
std::vector<event::WorkloadKey> parties_to(const Harm& harm);

// Whether `harm` is only the other side of `other`: a link of its chain, or its culprit's own
// waiting. It is never so for a deadlock.
bool is_other_side(const Harm& harm, const Harm& other);

}  // namespace lockblame::analysis
