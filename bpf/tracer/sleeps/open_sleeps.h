#pragma once

#include "bpf/tracer/sleeps/explanations.h"
#include "bpf/tracer/sleeps/writers.h"

namespace lockblame::bpf {

// Watches the sleeps in progress: explains each that lasts, and charges its time as that passes.
class OpenSleeps {
 public:
  OpenSleeps(Probes& probes, const Names& names, Explainer& explainer, Explanations& explanations,
             const Writers& writers);

  // Adds those that can be hangs to `pending`, and their time since the last look to `samples`.
  void look(Instant now, bool window_over, std::vector<Pending>& pending, Samples& samples);
  std::optional<Inspection> inspect(const Pending& wait);

 private:
  struct Watched {
    __u64 start = 0;
    std::uint32_t number = 0;  // of its explanation, or 0
    lb_task_facts facts{};
    Instant next_check;
    bool is_open = true;
  };

  [[nodiscard]] bool is_due_an_explanation(const lb_sleep& sleep, Nanos age, bool window_over);
  // These two give false if the task is not in that sleep, or is not blocked.
  bool check(const lb_sleep& sleep, Watched& watched, Instant now);
  bool explain(std::uint32_t slot, const lb_sleep& sleep, Watched& watched, Instant now);
  bool keep_up_with(std::uint32_t slot, const lb_sleep& sleep, Watched& watched, Instant now,
                    bool window_over);
  void dismiss(std::uint32_t slot, const lb_sleep& sleep);
  Nanos charge(std::uint32_t slot, const lb_sleep& sleep, Instant now);

  Probes& probes_;
  const Names& names_;
  Explainer& explainer_;
  Explanations& explanations_;
  const Writers& writers_;
  std::map<std::uint32_t, Watched> watched_;  // by slot
  std::size_t explained_ = 0;                 // in this look
  std::size_t sampled_ = 0;
};

}  // namespace lockblame::bpf
