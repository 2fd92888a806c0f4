#include "bpf/tracer/probes.h"

#include <bpf/bpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <lockblame.skel.h>

#include "bpf/tracer/cgroup_paths.h"
#include "bpf/tracer/config.h"
#include "bpf/tracer/host_check.h"

namespace lockblame::bpf {
namespace {

unsigned possible_cpus() {
  const int count = libbpf_num_possible_cpus();
  throw_if_passing(-count, "cannot count the CPUs");
  if (count <= 0) throw CannotTrace("cannot count the CPUs; mount sysfs at /sys");
  return count;
}

// Runs a BPF program once, on `cpu`, or on the calling CPU if `cpu` is negative. Returns the
// program's result, or 0 if it could not run.
std::uint32_t run(const bpf_program* program, std::initializer_list<__u64> arguments,
                  int cpu = -1) {
  bpf_test_run_opts options{.sz = sizeof options,
                            .ctx_in = arguments.begin(),
                            .ctx_size_in = static_cast<__u32>(arguments.size() * sizeof(__u64)),
                            .flags = cpu < 0 ? 0U : BPF_F_TEST_RUN_ON_CPU,
                            .cpu = cpu < 0 ? 0U : cpu};
  return bpf_prog_test_run_opts(bpf_program__fd(program), &options) == 0 ? options.retval : 0;
}

// Runs a BPF iterator program to its end, and gives the addresses that it wrote. If `tid` is given,
// the iterator visits only that thread.
std::vector<Address> iterate(const bpf_program* program, std::uint32_t tid = 0) {
  bpf_iter_link_info only{};
  only.task.tid = tid;
  const bpf_iter_attach_opts options{
      .sz = sizeof options, .link_info = &only, .link_info_len = sizeof only};
  const std::unique_ptr<bpf_link, int (*)(bpf_link*)> link(
      bpf_program__attach_iter(program, tid != 0 ? &options : nullptr), bpf_link__destroy);
  const std::unique_ptr<FILE, int (*)(FILE*)> output(
      link ? fdopen(bpf_iter_create(bpf_link__fd(link.get())), "r") : nullptr, fclose);
  std::vector<Address> records;
  for (Address record{}; output && fread(&record, sizeof record, 1, output.get()) == 1;)
    records.push_back(record);
  return records;
}

}  // namespace

Probes::Probes(const TracerSettings& settings, const Types& types)
    : settings_(settings), config_(make_config(settings, types, possible_cpus())) {
  config_.locked_down = kernel_refuses_reads();
  loaded_ = load_probes(config_, types, possible_cpus());
  const auto& tables = loaded_.skeleton->maps;
  map(tables.cpus, cpus);
  map(tables.buckets, buckets);
  mark_buckets = buckets.last(LB_MARK_BUCKETS);
  buckets = buckets.first(buckets.size() - LB_MARK_BUCKETS);
  map(tables.waits, waits);
  map(tables.marks, marks);
  map(tables.row_tables, row_tables);
  map(tables.row_pool, row_pool);
  map(tables.stacks, stacks);
  stacks = stacks.first(stacks.size() - LB_SPARE_STACKS);
  map(tables.long_waits, long_waits);
  map(tables.cgroup_changes, cgroup_changes);
}

template <class Entry>
void Probes::map(bpf_map* table, std::span<Entry>& view) {
  static_assert(sizeof(Entry) % 8 == 0, "the kernel pads an array's entries to 8 bytes");
  const std::size_t entries = bpf_map__max_entries(table);
  const std::size_t bytes = entries * sizeof(Entry);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(table), 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map the probes' tables");
  }
  mappings_.emplace_back(memory, [bytes](void* start) { munmap(start, bytes); });
  view = {static_cast<Entry*>(memory), entries};
}

void Probes::attach() {
  const auto& programs = loaded_.skeleton->progs;
  // The probes remember for good whether a cgroup passes the filters. So the cgroups at the
  // filters' paths must be known before any probe that applies the filters is attached.
  // lb_cgroup_made comes earlier still, so that a cgroup that is created meanwhile is not missed.
  attach(programs.lb_cgroup_made);
  find_cgroups_at_paths(loaded_.skeleton->bss->path_ids, settings_);
  bpf_program* program = nullptr;
  bpf_object__for_each_program(program, loaded_.skeleton->obj) {
    const bool on_a_tracepoint = bpf_program__expected_attach_type(program) == BPF_TRACE_RAW_TP;
    if (on_a_tracepoint && program != programs.lb_cgroup_made && program != programs.lb_begin)
      attach(program);
  }
  // lb_begin, which records the start of a lock wait, is attached last. Otherwise it could record a
  // wait whose end is missed, because lb_end is not attached yet.
  attach(programs.lb_begin);
}

void Probes::attach(const bpf_program* program) {
  if (!bpf_program__autoload(program)) return;
  bpf_link* link = bpf_program__attach(program);
  if (link == nullptr) {
    throw_if_passing(errno, "cannot attach the probes");
    throw CannotTrace(fmt::format("cannot attach {}: {}; check the LSM policy",
                                  bpf_program__section_name(program),
                                  std::generic_category().message(errno)));
  }
  links_.emplace_back(link, bpf_link__destroy);
}

void Probes::detach() {
  while (!links_.empty()) links_.pop_back();
}

lb_layout& Probes::layout() {
  return loaded_.skeleton->bss->layout;
}
lb_tickets& Probes::tickets() {
  return loaded_.skeleton->bss->tickets;
}
lb_clocks& Probes::clocks() {
  return loaded_.skeleton->bss->clocks;
}
lb_lock_triers& Probes::lock_triers() const {
  return loaded_.skeleton->bss->lock_triers;
}

std::vector<std::uint64_t> Probes::followed_cgroups() const {
  return cgroups_at_paths(loaded_.skeleton->bss->path_ids, settings_);
}

bool Probes::read(Address address, std::span<std::byte> into) const {
  const std::scoped_lock one_at_a_time(peek_mutex_);
  if (into.size() > LB_PEEK_BYTES ||
      run(loaded_.skeleton->progs.lb_peek, {address, into.size()}) == 0) {
    return false;
  }
  std::memcpy(into.data(), loaded_.skeleton->bss->query.peeked, into.size());
  return true;
}

std::vector<Address> Probes::iterate_slab_caches() const {
  if (!features().contains("slab_iterator")) return {};
  return iterate(loaded_.skeleton->progs.lb_slab_caches);
}

std::string Probes::name_address(Address address) const {
  if (!features().contains("asked_symbols") ||
      run(loaded_.skeleton->progs.lb_name_address, {address}) == 0) {
    return "";
  }
  return loaded_.skeleton->bss->query.symbol;
}

Address Probes::locate() {
  const bpf_program* program = loaded_.skeleton->progs.lb_locate;
  for (int cpu = 0; cpu < std::ssize(cpus); ++cpu) run(program, {0}, cpu);
  run(program, {0});
  return loaded_.skeleton->bss->query.own_task;
}

lb_row_key Probes::classify(Address lock) const {
  run(loaded_.skeleton->progs.lb_classify, {lock});
  return loaded_.skeleton->bss->query.inspection.row.key;
}

const lb_inspection& Probes::inspect(int cpu, std::uint32_t slot, bool settle,
                                     const lb_readers& proved) const {
  lb_inspection& answer = loaded_.skeleton->bss->query.inspection;
  answer = {};
  loaded_.skeleton->bss->query.readers = proved;
  run(loaded_.skeleton->progs.lb_inspect, {static_cast<__u64>(cpu), slot, settle});
  return answer;
}

std::uint64_t Probes::scheduler_time() const {
  if (!features().contains("blocking")) return 0;
  run(loaded_.skeleton->progs.lb_read_clock, {0});
  return loaded_.skeleton->bss->query.scheduler_time;
}

bool Probes::finds_tasks() const {
  return features().contains("task_scan") && loaded_.skeleton->bss->layout.thread_tree != 0;
}

const lb_query* Probes::examine(std::uint32_t tid) const {
  lb_query& query = loaded_.skeleton->bss->query;
  query.sleeper = {};
  query.limiting_cgroup = 0;
  return finds_tasks() && run(loaded_.skeleton->progs.lb_examine, {tid}) != 0 ? &query : nullptr;
}

std::span<const __u64> Probes::unwind_examined() const {
  if (!features().contains("live_stacks")) return {};
  lb_query& query = loaded_.skeleton->bss->query;
  query.task_stack.depth = 0;
  iterate(loaded_.skeleton->progs.lb_task_stack,
          features().contains("task_kfunc") ? gettid() : query.task.tid);
  return std::span(query.task_stack.frames).first(query.task_stack.depth);
}

lb_task_facts Probes::describe(Address task) const {
  run(loaded_.skeleton->progs.lb_describe, {task});
  return loaded_.skeleton->bss->query.facts;
}

void Probes::run_scan(const std::function<void(const lb_sleeper&)>& visit) const {
  lb_scan_part& part = loaded_.skeleton->bss->scan;
  part.next_tid = finds_tasks() ? 0 : LB_NO_MORE_THREADS;
  while (part.next_tid != LB_NO_MORE_THREADS && run(loaded_.skeleton->progs.lb_scan, {0}) != 0)
    std::ranges::for_each(std::span(part.found).first(part.count), visit);
}

void Probes::scan(lb_sought sought, const std::function<void(const lb_sleeper&)>& visit,
                  Address lock) const {
  lb_scan_part& part = loaded_.skeleton->bss->scan;
  part.sought = sought;
  part.lock = lock;
  part.tree = 0;
  run_scan(visit);
}

void Probes::scan_namespace(Address tree,
                            const std::function<void(const lb_sleeper&)>& visit) const {
  lb_scan_part& part = loaded_.skeleton->bss->scan;
  part.sought = LB_ALL_TASKS;
  part.tree = tree;
  run_scan(visit);
}

Address Probes::find_task(std::uint32_t tid, Address tree) const {
  const bool has_run = finds_tasks() && run(loaded_.skeleton->progs.lb_find_task, {tree, tid}) != 0;
  return has_run ? loaded_.skeleton->bss->query.found_address : 0;
}

Address Probes::find_file(Address task, std::uint32_t descriptor) const {
  const bool has_run = run(loaded_.skeleton->progs.lb_find_file, {task, descriptor}) != 0;
  return has_run ? loaded_.skeleton->bss->query.found_address : 0;
}

void Probes::search_files_of(Address task,
                             const std::function<void(const lb_open_file&)>& visit) const {
  lb_file_search& part = loaded_.skeleton->bss->file_search;
  part.next_descriptor = features().contains("open_files") ? 0 : LB_NO_MORE_DESCRIPTORS;
  while (part.next_descriptor != LB_NO_MORE_DESCRIPTORS &&
         run(loaded_.skeleton->progs.lb_search_files, {task}) != 0)
    std::ranges::for_each(std::span(part.found).first(part.count), visit);
}

void Probes::search_files(std::span<const std::uint64_t> keys,
                          const std::function<void(const lb_open_file&)>& visit) const {
  lb_file_search& part = loaded_.skeleton->bss->file_search = {};
  for (const std::uint64_t key : keys)
    part.wanted[lb_bit_of_key(key) / 64] |= 1ULL << lb_bit_of_key(key) % 64;
  std::vector<Address> owners;
  scan(LB_FILE_TABLE_OWNERS, [&](const lb_sleeper& each) { owners.push_back(each.sleep.task); });
  for (const Address task : owners) search_files_of(task, visit);
}

std::vector<lb_open_file> Probes::outputs_of(Address task, std::size_t most) const {
  loaded_.skeleton->bss->file_search = {.wants_outputs = 1};
  std::vector<lb_open_file> outputs;
  search_files_of(task, [&](const lb_open_file& file) {
    if (outputs.size() < most) outputs.push_back(file);
  });
  return outputs;
}

__u64 Probes::adopt(const lb_sleeper& sleeper, Address lock, unsigned flags) const {
  lb_sleeper& asked = loaded_.skeleton->bss->query.sleeper = sleeper;
  return run(loaded_.skeleton->progs.lb_adopt, {lock, flags}) != 0 ? asked.sleep.start : 0;
}

void Probes::forget_thawed_file_systems() const {
  if (std::ranges::any_of(loaded_.skeleton->bss->freezes, &lb_freeze::superblock))
    run(loaded_.skeleton->progs.lb_check_thaws, {0});
}

const lb_run_queue* Probes::list_run_queue(unsigned cpu) const {
  const bool is_listed = run(loaded_.skeleton->progs.lb_list_run_queue, {cpu}) != 0;
  return is_listed ? &loaded_.skeleton->bss->listing : nullptr;
}

const lb_run_queue* Probes::list_parked(Address cfs_rq) const {
  const bool is_listed = run(loaded_.skeleton->progs.lb_list_parked, {cfs_rq, 0}) != 0;
  return is_listed ? &loaded_.skeleton->bss->listing : nullptr;
}

const lb_run_queue* Probes::list_parked_beside(Address task) const {
  const bool is_listed = run(loaded_.skeleton->progs.lb_list_parked, {0, task}) != 0;
  return is_listed ? &loaded_.skeleton->bss->listing : nullptr;
}

const lb_task_group* Probes::describe_task_group(Address task_group) const {
  const bool is_found = run(loaded_.skeleton->progs.lb_describe_task_group, {task_group}) != 0;
  return is_found ? &loaded_.skeleton->bss->query.task_group : nullptr;
}

const lb_memory_limits* Probes::memory_limits(std::uint32_t tid, unsigned refault_index,
                                              Address run_queue_symbol) const {
  const bool is_found =
      features().contains("memory_limits") && run(loaded_.skeleton->progs.lb_read_memory_limits,
                                                  {tid, refault_index, run_queue_symbol}) != 0;
  return is_found ? &loaded_.skeleton->bss->query.memory_limits : nullptr;
}

const lb_io_limit* Probes::io_limit(Address task, bool of_writes) const {
  const bool is_found = features().contains("io_limits") &&
                        run(loaded_.skeleton->progs.lb_find_io_limit, {task, of_writes}) != 0;
  return is_found ? &loaded_.skeleton->bss->query.io_limit : nullptr;
}

std::span<const __u64> Probes::find_parking_places() const {
  run(loaded_.skeleton->progs.lb_find_parking_places, {0});
  lb_parking_places& found = loaded_.skeleton->bss->parking_places;
  return std::span(found.cfs_rqs)
      .first(std::min<__u64>(std::exchange(found.count, 0), LB_MOST_PARKING_PLACES));
}

std::uint64_t Probes::skipped_begins() const {
  bpf_prog_info info{};
  __u32 size = sizeof info;
  bpf_obj_get_info_by_fd(bpf_program__fd(loaded_.skeleton->progs.lb_begin), &info, &size);
  return info.recursion_misses;
}

}  // namespace lockblame::bpf
