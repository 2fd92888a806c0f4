// The loaded BPF programs. Their tables are mapped into this process, and most methods here run one
// of the programs on demand to read something from the kernel.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "bpf/symbols/object.h"
#include "bpf/tracer/loader.h"
#include "bpf/tracer/settings.h"

struct bpf_link;
struct bpf_map;
struct bpf_program;

namespace lockblame::bpf {

// Gives atomic access to a word that the probes may be reading or writing at the same time.
template <class Word>
std::atomic_ref<Word> shared(Word& word) {
  return std::atomic_ref<Word>(word);
}

class Probes : public Memory {
 public:
  Probes(const TracerSettings& settings, const Types& types);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;

  // Attaches the probes. This can block, since it looks up the filter's cgroups in cgroupfs.
  void attach();
  void detach();

  [[nodiscard]] const Features& features() const { return loaded_.features; }
  [[nodiscard]] const lb_config& config() const { return config_; }
  [[nodiscard]] lb_layout& layout();
  [[nodiscard]] lb_tickets& tickets();
  [[nodiscard]] lb_clocks& clocks();
  [[nodiscard]] lb_lock_triers& lock_triers() const;
  [[nodiscard]] std::vector<std::uint64_t> followed_cgroups() const;

  // These two methods may be called from any thread. iterate_slab_caches() can block, and returns
  // an empty list before Linux 6.13.
  bool read(Address address, std::span<std::byte> into) const override;
  [[nodiscard]] std::vector<Address> iterate_slab_caches() const;

  // Asks the kernel for the symbol at an address, as in "name+0x10/0x80 [module]". Returns an empty
  // string if the probe that does this is not loaded, or fails.
  [[nodiscard]] std::string name_address(Address address) const;

  // Finds every online CPU's run queue, and gives the calling thread's task_struct.
  Address locate();
  [[nodiscard]] lb_row_key classify(Address lock) const;
  // Describes a lock wait in progress. With `settle`, the answer also has the time waited that was
  // not counted yet, and the probes will not count that time again when the wait ends. For a
  // sleeping wait, `cpu` is -1 and `slot` indexes `waits`. For a spinning wait, `slot` is its
  // lb_context (task, softirq and so on) on that CPU. The answer is valid until the next call.
  [[nodiscard]] const lb_inspection& inspect(int cpu, std::uint32_t slot, bool settle,
                                             const lb_readers& proved) const;
  // The scheduler's clock on this CPU as of its last update, or 0 if it cannot be read.
  [[nodiscard]] std::uint64_t scheduler_time() const;

  // Whether examine(), scan() and find_task() work on this host. If they do, they see all the
  // host's tasks, whichever pid namespace the agent runs in.
  [[nodiscard]] bool finds_tasks() const;
  // Reads a thread's state and the raw words of its stack. Returns null if the thread is gone or is
  // on a CPU. The answer is valid until the next call.
  [[nodiscard]] const lb_query* examine(std::uint32_t tid) const;
  // Has the kernel unwind the stack of the thread that was last passed to examine(). Without the
  // feature task_kfunc, this works only if the agent runs in the host's pid namespace.
  [[nodiscard]] std::span<const __u64> unwind_examined() const;
  [[nodiscard]] lb_task_facts describe(Address task) const;
  // Calls `visit` for each task on the host that fits `sought`. `lock` is used only with
  // LB_TASKS_NEAR_LOCK. `visit` must not start a scan itself.
  void scan(lb_sought sought, const std::function<void(const lb_sleeper&)>& visit,
            Address lock = 0) const;
  // Calls `visit` for each task in one pid namespace, including those that wait to be reaped.
  // `tree` identifies the namespace: see thread_tree_of() in blocker_finder.cpp.
  void scan_namespace(Address tree, const std::function<void(const lb_sleeper&)>& visit) const;
  // Gives the address of the task_struct with this thread id, or 0 if there is none. The id is the
  // host's, unless `tree` identifies another pid namespace.
  [[nodiscard]] Address find_task(std::uint32_t tid, Address tree = 0) const;
  // Describes the task that find_task() finds. If there is none, the state is LB_GONE.
  [[nodiscard]] lb_task_facts describe_thread(std::uint32_t tid, Address tree = 0) const {
    return describe(find_task(tid, tree));
  }
  // Gives the address of the struct file behind one of a task's descriptors, or 0 if it is closed.
  [[nodiscard]] Address find_file(Address task, std::uint32_t descriptor) const;
  // Calls `visit` for each open file on the host that has one of these keys (see lb_file_key). The
  // probe compares only hashes of the keys, so `visit` also gets a few files that do not match.
  void search_files(std::span<const std::uint64_t> keys,
                    const std::function<void(const lb_open_file&)>& visit) const;
  // Lists the pipes and sockets that a task has open and that may be full, up to `most` of them.
  [[nodiscard]] std::vector<lb_open_file> outputs_of(Address task, std::size_t most) const;
  // Makes the probes start timing a task that was already asleep on this lock when they were
  // attached. Returns the time from which they count its wait, or 0 if they could not take it on.
  [[nodiscard]] __u64 adopt(const lb_sleeper& sleeper, Address lock, unsigned flags) const;
  void forget_thawed_file_systems() const;

  // Each of these four results is valid until the next call, and is null if the probe could not
  // read the run queue or task group. "Parked" tasks are throttled ones: see parking.bpf.h.
  [[nodiscard]] const lb_run_queue* list_run_queue(unsigned cpu) const;
  [[nodiscard]] const lb_run_queue* list_parked(Address cfs_rq) const;
  [[nodiscard]] const lb_run_queue* list_parked_beside(Address task) const;
  [[nodiscard]] const lb_task_group* describe_task_group(Address task_group) const;
  // Reads the memory limits of a thread's cgroup and its ancestors, or returns null. The probe
  // lb_read_memory_limits explains the other two arguments.
  [[nodiscard]] const lb_memory_limits* memory_limits(std::uint32_t tid, unsigned refault_index,
                                                      Address run_queue_symbol) const;
  // Returns the io.max limit, of the task's cgroup or of an ancestor, that is holding requests back
  // now. Returns null if there is none.
  [[nodiscard]] const lb_io_limit* io_limit(Address task, bool of_writes) const;
  // From Linux 6.18, a throttled task is taken off its CPU's run queue and "parked" in a cfs_rq of
  // its task group: see parking.bpf.h. This returns the addresses of the cfs_rqs that may have such
  // tasks. They come from a search made now, and from the scans of all tasks since the last call.
  [[nodiscard]] std::span<const __u64> find_parking_places() const;

  // Counts the lock waits that were missed because the kernel skipped lb_begin, the probe that sees
  // a wait start. The kernel does that when lb_begin is already running on the same CPU.
  [[nodiscard]] std::uint64_t skipped_begins() const;

  std::span<lb_cpu> cpus;
  std::span<lb_bucket> buckets;
  std::span<lb_wait> waits;
  std::span<lb_bucket> mark_buckets;
  std::span<lb_mark> marks;
  std::span<lb_row_table> row_tables;
  std::span<lb_pooled_row> row_pool;
  std::span<lb_stack> stacks;
  std::span<lb_long_wait> long_waits;
  std::span<lb_cgroup_change> cgroup_changes;

 private:
  template <class Entry>
  void map(bpf_map* table, std::span<Entry>& view);
  void attach(const bpf_program* program);
  void run_scan(const std::function<void(const lb_sleeper&)>& visit) const;
  void search_files_of(Address task, const std::function<void(const lb_open_file&)>& visit) const;

  TracerSettings settings_;
  lb_config config_;
  Loaded loaded_;
  std::vector<std::shared_ptr<void>> mappings_;
  std::vector<std::unique_ptr<bpf_link, int (*)(bpf_link*)>> links_;
  mutable std::mutex peek_mutex_;
};

}  // namespace lockblame::bpf
