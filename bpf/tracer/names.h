#pragma once

#include <chrono>
#include <future>
#include <map>

#include "bpf/symbols/lock_namer.h"
#include "bpf/symbols/pages_in_use.h"
#include "bpf/symbols/place.h"
#include "bpf/symbols/program.h"
#include "bpf/symbols/ram.h"
#include "bpf/symbols/unwinder.h"
#include "bpf/tracer/survey.h"

namespace lockblame::bpf {

// Keeps the names of locks and code current as modules and slab caches come and go. After
// construction nothing here blocks, because the symbols and slab caches are read again on another
// thread (a "survey": see survey.h).
class Names {
 public:
  // The constructor also tells the probes where the kernel keeps its `struct page` array, and where
  // its unlock functions are.
  Names(std::shared_ptr<Probes> probes, Catalog catalog, RunElsewhere run_elsewhere);

  // Starts using the result of a finished survey (see survey.h), and starts a new survey if modules
  // have changed or an unknown slab cache has been seen.
  void refresh();

  const LockName& name(const LockPlace& place, std::string_view caller);
  // Whether it is worth reading a waiter's stack to name this lock. That is so if name() has given
  // only a vague name for it, and has not yet been passed a `caller` (the function that waits for
  // the lock), from which a better name might come.
  [[nodiscard]] bool wants_a_caller(const LockPlace& place) const;

  [[nodiscard]] const Catalog& catalog() const { return namer_.catalog; }
  // False after a kernel module has been loaded or unloaded, until the modules' symbols and types
  // have been read again.
  [[nodiscard]] bool is_current() const { return !modules_changed_ && !rereading_; }
  // Gives a way to read kernel objects that is safe even if an address is only a guess, or the
  // object has been freed.
  [[nodiscard]] Places places() const { return {namer_.catalog, *ram_}; }
  [[nodiscard]] Program program_of(Address task) const;
  [[nodiscard]] bool reads_programs() const { return paging().physical_base != 0; }
  // The return addresses of a task that is not running, whose stack ends at `stack_end`.
  [[nodiscard]] std::vector<__u64> unwind(Address task, Address stack_end) const;
  [[nodiscard]] bool is_in_host_pid_namespace() const { return is_in_host_pid_namespace_; }
  [[nodiscard]] bool finds_slab_members() const { return probes_->layout().linear_size != 0; }
  [[nodiscard]] bool finds_zones() const { return !namer_.nodes.empty(); }

 private:
  struct Named {
    LockName naming;
    bool has_had_a_caller = false;
  };

  [[nodiscard]] const Paging& paging() const;
  void find_pages();
  void start_survey();
  void adopt(const Survey& survey);

  std::shared_ptr<Probes> probes_;
  RunElsewhere run_elsewhere_;
  LockNamer namer_;
  Address own_task_;
  bool is_in_host_pid_namespace_;
  std::optional<Ram> ram_;
  std::optional<PagesInUse> pages_in_use_;
  mutable std::optional<Unwinder> unwinder_;  // made when first needed
  mutable std::optional<Paging> paging_;      // looked up when first needed
  Address any_cache_ = 0;
  std::set<Address> caches_;
  std::future<Survey> survey_;
  std::uint32_t module_changes_ = 0;
  bool modules_changed_ = false;
  bool rereading_ = false;
  bool survey_due_ = false;
  std::map<LockPlace, Named> recent_;
  std::chrono::steady_clock::time_point recent_since_;
};

}  // namespace lockblame::bpf
