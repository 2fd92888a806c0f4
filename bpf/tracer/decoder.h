#pragma once

#include "bpf/tracer/names.h"
#include "bpf/tracer/sample.h"
#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Turns the probes' raw totals of lock waits (lb_row) into Samples, with locks and stacks named.
class Decoder {
 public:
  Decoder(Probes& probes, Names& names, Explainer& explainer)
      : probes_(probes), names_(names), explainer_(explainer) {}

  // Decodes a row of finished waits, with the stacks that the probes took during those waits.
  Sample finished(const lb_row& row);
  // Decodes a wait in progress, with the stacks that the waiter and the holder have now.
  Inspection in_progress(const lb_inspection& answer);
  // Decodes the part of a wait in progress that Probes::inspect() has just counted, when it was
  // called with `settle`. Gives one sample for each holder that the lock had in that time.
  std::vector<Sample> settled(const lb_inspection& answer, bool with_stacks);

  [[nodiscard]] std::uint64_t lost_stacks() const { return lost_stacks_; }

 private:
  SampledParty party(std::uint64_t cgroup, bool kernel, const lb_example& example);
  void read_stack_now(SampledParty& party);
  void add_other(Sample& sample, const lb_row_key& key, const lb_example& example);
  Sample with_waiter(const lb_row& row, bool stack_now);

  Probes& probes_;
  Names& names_;
  Explainer& explainer_;
  std::uint64_t lost_stacks_ = 0;
};

}  // namespace lockblame::bpf
