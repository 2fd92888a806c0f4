#pragma once

#include <functional>
#include <memory>

#include "agent/options/run_options.h"
#include "agent/pipeline/window.h"
#include "cgroup/selector.h"

namespace lockblame::agent {

// Turns the tracer's samples into the contents of events. It looks up the workload for each cgroup
// id, and applies the filters by name and --hide.
class Presenter {
 public:
  using Lookup = std::function<std::shared_ptr<const cgroup::Identity>(cgroup::Id)>;

  Presenter(TraceOptions options, Lookup lookup);

  // Whether the name of the sample's waiter, holder or suspect is still being read.
  [[nodiscard]] bool awaits_names(const bpf::Sample& sample) const;
  [[nodiscard]] bool is_chosen(const bpf::Sample& sample) const;
  [[nodiscard]] bool is_chosen(cgroup::Id waiter) const;
  // The top cgroup of the workload that this cgroup belongs to. Answers are remembered until
  // forget_workloads(), since thousands of stuck tasks can ask the same.
  [[nodiscard]] cgroup::Id workload_of(cgroup::Id id) const;
  void forget_workloads() { workloads_.clear(); }
  [[nodiscard]] const cgroup::Selector& selector() const { return selector_; }

  [[nodiscard]] event::Row row(const WindowRow& row, event::Nanos interval) const;
  // The lock or cause, waiter, holder and relation of a stall.
  [[nodiscard]] event::LongWait stall(const bpf::Sample& sample) const;
  // Presents a party other than the waiter, such as a holder or a suspect. Empty with `--hide
  // holder`.
  [[nodiscard]] std::optional<event::Party> other(const std::optional<bpf::SampledParty>& party,
                                                  event::State state = {}) const;
  [[nodiscard]] event::Workload waiting_workload(cgroup::Id id) const;
  [[nodiscard]] event::Lock lock(const bpf::SampledLock& lock) const;
  [[nodiscard]] std::optional<event::Cause> cause(const std::optional<bpf::Cause>& cause) const;

 private:
  [[nodiscard]] event::Party party(const bpf::SampledParty& party) const;
  [[nodiscard]] event::Party waiter(const bpf::Sample& sample) const;
  [[nodiscard]] event::Relation relation(const bpf::Sample& sample) const;
  void fill(event::Waiting& waiting, const bpf::Sample& sample) const;

  TraceOptions options_;
  Lookup lookup_;
  cgroup::Selector selector_;
  mutable std::map<cgroup::Id, cgroup::Id> workloads_;
};

}  // namespace lockblame::agent
