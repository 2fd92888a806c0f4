#pragma once

#include <functional>
#include <memory>

#include "agent/options/run_options.h"
#include "agent/pipeline/window.h"
#include "cgroup/selector.h"

namespace lockblame::agent {

// Turns the tracer's samples into the contents of events. It looks up the workload for each cgroup
// id, and applies --hide and the filters that go by name, such as --container.
class Presenter {
 public:
  using Lookup = std::function<std::shared_ptr<const cgroup::Identity>(cgroup::Id)>;

  Presenter(TraceOptions options, Lookup lookup);

  // Whether the name of the sample's waiter, holder or suspect is still being looked up in the
  // background.
  [[nodiscard]] bool awaits_names(const bpf::Sample& sample) const;
  [[nodiscard]] bool is_chosen(const bpf::Sample& sample) const;
  [[nodiscard]] bool is_chosen(cgroup::Id waiter) const;
  // A workload can have child cgroups. Returns the topmost cgroup of the workload that `id` belongs
  // to. Results are cached until forget_workloads(), since thousands of stuck tasks can be in the
  // same cgroup.
  [[nodiscard]] cgroup::Id workload_of(cgroup::Id id) const;
  void forget_workloads() { workloads_.clear(); }
  [[nodiscard]] const cgroup::Selector& selector() const { return selector_; }

  [[nodiscard]] event::Row row(const WindowRow& row, event::Nanos interval) const;
  // Makes a stall event from the sample, with its lock or cause, waiter, holder and relation. The
  // caller fills in the rest, such as the id and the duration.
  [[nodiscard]] event::LongWait stall(const bpf::Sample& sample) const;
  // Converts a party other than the waiter, such as a holder or a suspect, for use in an event.
  // Returns nothing with `--hide holder`.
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
