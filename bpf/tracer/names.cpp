#include "bpf/tracer/names.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>

#include "bpf/symbols/slab.h"
#include "bpf/symbols/stack.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

// Cached names are dropped after this time, because an address can be reused for another object.
constexpr auto kNameLife = 1s;

bool is_vague(const LockName& naming) {
  return naming.name.empty() || naming.source == "slab";
}

std::uint64_t ram_bytes() {
  struct sysinfo system{};
  sysinfo(&system);
  return std::uint64_t{system.totalram} * system.mem_unit;
}

void publish(const std::vector<lb_typed_cache>& caches, lb_layout& layout) {
  std::array<lb_typed_cache, LB_TYPED_CACHES> table{};
  for (const lb_typed_cache& cache : caches) {
    for (__u32 attempt = 0; attempt < LB_TYPED_CACHE_TRIES; ++attempt) {
      lb_typed_cache& place = table.at(lb_typed_cache_slot(cache.cache, attempt));
      if (place.cache != 0) continue;
      place = cache;
      break;
    }
  }
  std::ranges::copy(table, layout.typed_caches);
}

}  // namespace

Names::Names(std::shared_ptr<Probes> probes, Catalog catalog, RunElsewhere run_elsewhere)
    : probes_(std::move(probes)),
      run_elsewhere_(std::move(run_elsewhere)),
      namer_{*probes_, std::move(catalog)},
      own_task_(probes_->locate()),
      is_in_host_pid_namespace_(
          Object(*probes_, namer_.catalog.find_struct("task_struct"), own_task_)
              .at("tgid")
              .number() == static_cast<std::uint64_t>(getpid())) {
  if (namer_.catalog.symbols->empty()) ask_for_symbols(namer_.catalog, *probes_, own_task_);
  find_pages();
  ram_.emplace(*probes_, namer_.catalog, namer_.pages);
  pages_in_use_.emplace(*ram_, namer_.catalog, namer_.pages);
  namer_.nodes = find_nodes(namer_.catalog, *probes_, own_task_);
  std::ranges::copy(unlock_code(*namer_.catalog.symbols), probes_->layout().unlock_code);
  adopt(survey_kernel(namer_.catalog, *probes_, any_cache_));
}

// Tells the probes how to get from an address to its slab cache, and then tests that look-up on the
// agent's own task_struct. The probes must report that the task_struct starts an object in a valid
// cache. If they do not, the look-up is turned off again.
void Names::find_pages() {
  lb_layout& layout = probes_->layout();
  const auto pages = find_page_map(*namer_.catalog.types, *probes_, own_task_, ram_bytes());
  if (!pages) return;
  layout.page_origin = pages->page_origin;
  layout.linear_start = pages->linear_start;
  layout.linear_size = pages->linear_size;
  const lb_row_key found = probes_->classify(own_task_);
  if (found.part == 0 && read_slab_cache(*namer_.catalog.types, *probes_, found.family)) {
    any_cache_ = found.family;
    namer_.pages = *pages;
  } else {
    layout.linear_size = 0;
  }
}

void Names::adopt(const Survey& survey) {
  namer_.catalog = survey.catalog;
  caches_ = survey.caches;
  publish(survey.typed_caches, probes_->layout());
  rereading_ = false;
  recent_.clear();
}

// Reads the slab caches, and the modules if they changed, on another thread. That job can hang
// while reading /sys. It holds a copy of, or a shared_ptr to, everything that it uses, so the agent
// can exit without waiting for it.
void Names::start_survey() {
  const auto job = std::make_shared<std::packaged_task<Survey()>>(
      [catalog = namer_.catalog, probes = probes_, any = any_cache_,
       reread = modules_changed_]() mutable {
        if (reread) catalog.module_symbols = read_module_symbols();
        return survey_kernel(std::move(catalog), *probes, any);
      });
  survey_ = job->get_future();
  run_elsewhere_([job] { (*job)(); });
  rereading_ = modules_changed_;
  survey_due_ = modules_changed_ = false;
}

void Names::refresh() {
  if (survey_.valid() && survey_.wait_for(0s) == std::future_status::ready) adopt(survey_.get());
  const std::uint32_t changes = shared(probes_->tickets().module_changes).load();
  const bool settled = changes == module_changes_;
  module_changes_ = changes;
  modules_changed_ = modules_changed_ || !settled;
  // Drop the modules' old symbols, since a new module may now be at an unloaded module's address.
  if (modules_changed_) namer_.catalog.module_symbols = std::make_shared<SymbolTable>();
  if (!settled) unwinder_.reset();
  if (modules_changed_ && namer_.catalog.asked_symbols) namer_.catalog.asked_symbols->forget();
  if (settled && (modules_changed_ || survey_due_) && !survey_.valid()) start_survey();

  const auto now = std::chrono::steady_clock::now();
  if (now - recent_since_ < kNameLife) return;
  recent_since_ = now;
  recent_.clear();
  namer_.run_queues.clear();
  for (const lb_cpu& cpu : probes_->cpus) namer_.run_queues.push_back(cpu.processor.run_queue);
}

const Paging& Names::paging() const {
  if (!paging_) paging_ = find_paging(places(), *pages_in_use_, own_task_);
  return *paging_;
}

Program Names::program_of(Address task) const {
  return {places(), *pages_in_use_, paging(), task};
}

std::vector<__u64> Names::unwind(Address task, Address stack_end) const {
  if (!unwinder_) unwinder_.emplace(*probes_, namer_.catalog);
  return unwinder_->frames_of(task, stack_end);
}

bool Names::wants_a_caller(const LockPlace& place) const {
  const auto found = recent_.find(place);
  return found != recent_.end() && is_vague(found->second.naming) &&
         !found->second.has_had_a_caller;
}

const LockName& Names::name(const LockPlace& place, std::string_view caller) {
  const auto [entry, is_new] = recent_.try_emplace(place);
  LockName& known = entry->second.naming;
  const bool could_improve = !caller.empty() && is_vague(known);
  if (is_new || could_improve) known = namer_.name(place, caller);
  entry->second.has_had_a_caller |= !caller.empty();
  if (place.cache > LB_PAGE_CACHE && caches_.insert(place.cache).second) survey_due_ = true;
  return known;
}

}  // namespace lockblame::bpf
