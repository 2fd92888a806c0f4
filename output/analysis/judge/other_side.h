#pragma once

#include "output/analysis/judge/blame.h"
#include "output/analysis/judge/stretch.h"
#include "output/analysis/judge/subject.h"

namespace lockblame::analysis {

// A possible incident: who waited for what, a period of that waiting which is bad enough to report,
// and who is behind it.
struct Harm {
  Subject subject;
  Stretch stretch;
  Blame blame;
};

// The waiter, the culprit or suspect, and the workloads in the chain between them. These are the
// workloads whose own waiting may be a side effect of this harm.
std::vector<event::WorkloadKey> parties_to(const Harm& harm);

// Whether both are one workload's waits for a disk, with the same suspect and no holder. One busy
// disk shows up as several causes, such as `journal` and `page`. They give one incident, which
// counts all of them.
bool is_on_the_same_busy_disk(const Harm& harm, const Harm& other);

// Whether `harm` is only the "other side" of `other`, which means a side effect that needs no
// incident of its own. For example, its waiter is a link in the chain of `other`, or is the culprit
// of `other` and waits for the same lock. A deadlock is never a side effect.
bool is_other_side(const Harm& harm, const Harm& other);

}  // namespace lockblame::analysis
