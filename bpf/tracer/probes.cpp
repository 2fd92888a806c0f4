#include "bpf/tracer/probes.h"

#include <bpf/bpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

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

// The program's result, or 0 if it could not run. A negative `cpu` is the caller's.
std::uint32_t run(const bpf_program* program, std::initializer_list<__u64> arguments,
                  int cpu = -1) {
  bpf_test_run_opts options{.sz = sizeof options,
                            .ctx_in = arguments.begin(),
                            .ctx_size_in = static_cast<__u32>(arguments.size() * sizeof(__u64)),
                            .flags = cpu < 0 ? 0U : BPF_F_TEST_RUN_ON_CPU,
                            .cpu = cpu < 0 ? 0U : cpu};
  return bpf_prog_test_run_opts(bpf_program__fd(program), &options) == 0 ? options.retval : 0;
}

// Runs an iterator to its end, over one thread if `tid` is given, and gives what it wrote.
template <class Record = Address>
std::vector<Record> iterate(const bpf_program* program, std::uint32_t tid = 0) {
  bpf_iter_link_info only{};
  only.task.tid = tid;
  const bpf_iter_attach_opts options{
      .sz = sizeof options, .link_info = &only, .link_info_len = sizeof only};
  const std::unique_ptr<bpf_link, int (*)(bpf_link*)> link(
      bpf_program__attach_iter(program, tid != 0 ? &options : nullptr), bpf_link__destroy);
  const std::unique_ptr<FILE, int (*)(FILE*)> output(
      link ? fdopen(bpf_iter_create(bpf_link__fd(link.get())), "r") : nullptr, fclose);
  std::vector<Record> records;
  for (Record record{}; output && fread(&record, sizeof record, 1, output.get()) == 1;)
    records.push_back(record);
  return records;
}

}  // namespace

Probes::Probes(const Settings& settings, const Types& types)
    : settings_(settings), config_(make_config(settings, types, possible_cpus())) {
  config_.locked_down = kernel_refuses_reads();
  loaded_ = load_probes(config_, types, possible_cpus());
  const auto& tables = loaded_.skeleton->maps;
  map(tables.cpus, cpus);
  map(tables.buckets, buckets);
  sleep_buckets = buckets.last(buckets.size() / 2);
  buckets = buckets.first(buckets.size() / 2);
  map(tables.waits, waits);
  map(tables.sleeps, sleeps);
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

// The openers come last, so that no wait can begin and miss its end, or pass for another kind.
void Probes::attach() {
  const auto& programs = loaded_.skeleton->progs;
  const std::array<const bpf_program*, 2> openers{programs.lb_begin, programs.lb_switch};
  bpf_program* program = nullptr;
  bpf_object__for_each_program(program, loaded_.skeleton->obj) {
    const bool on_a_tracepoint = bpf_program__expected_attach_type(program) == BPF_TRACE_RAW_TP;
    if (on_a_tracepoint && std::ranges::count(openers, program) == 0) attach(program);
  }
  find_cgroups_at_paths(loaded_.skeleton->bss->path_ids, settings_);
  for (const bpf_program* opener : openers) attach(opener);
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

SavedTask Probes::saved_task(std::uint32_t tid) const {
  if (tid == 0 || !features().contains("live_stacks")) return {};
  lb_query& query = loaded_.skeleton->bss->query;
  query.wanted_tid = tid;
  query.task_stack.depth = 0;
  query.sleeper = {};
  iterate(loaded_.skeleton->progs.lb_task_stack,
          features().contains("task_kfunc") ? gettid() : tid);
  if (query.task_stack.depth == 0) return {};
  const std::size_t words = (query.sleeper.stack_to - query.sleeper.stack_from) / sizeof(__u64);
  return {std::span(query.task_stack.frames).first(query.task_stack.depth),
          query.task,
          query.task_reach,
          query.sleeper,
          std::span(query.stack_words).first(std::min<std::size_t>(words, LB_STACK_WORDS)),
          query.limiting_cgroup,
          query.user_registers};
}

std::vector<std::uint64_t> Probes::tasks_near(Address lock) const {
  if (!features().contains("reader_stacks")) return {};
  loaded_.skeleton->bss->query.wanted_lock = lock;
  return iterate(loaded_.skeleton->progs.lb_near_lock);
}

lb_task_facts Probes::describe(Address task) const {
  run(loaded_.skeleton->progs.lb_describe, {task});
  return loaded_.skeleton->bss->query.facts;
}

std::vector<lb_sleeper> Probes::sleepers_without_slots() const {
  if (!features().contains("blocking")) return {};
  return iterate<lb_sleeper>(loaded_.skeleton->progs.lb_sleepers);
}

std::vector<lb_open_file> Probes::fuse_files() const {
  if (!features().contains("fuse_servers")) return {};
  return iterate<lb_open_file>(loaded_.skeleton->progs.lb_fuse_files);
}

std::vector<lb_file_user> Probes::users_of_network_settings() const {
  if (!features().contains("blocking")) return {};
  return iterate<lb_file_user>(loaded_.skeleton->progs.lb_net_users);
}

__u64 Probes::adopt(const lb_sleeper& sleeper, Address lock, unsigned flags) const {
  loaded_.skeleton->bss->query.sleeper = sleeper;
  run(loaded_.skeleton->progs.lb_adopt, {lock, flags});
  return loaded_.skeleton->bss->query.sleeper.sleep.start;
}

void Probes::forget_thawed_file_systems() const {
  if (std::ranges::any_of(loaded_.skeleton->bss->freezes, &lb_freeze::superblock))
    run(loaded_.skeleton->progs.lb_check_thaws, {0});
}

std::uint64_t Probes::skipped_begins() const {
  bpf_prog_info info{};
  __u32 size = sizeof info;
  bpf_obj_get_info_by_fd(bpf_program__fd(loaded_.skeleton->progs.lb_begin), &info, &size);
  return info.recursion_misses;
}

}  // namespace lockblame::bpf
