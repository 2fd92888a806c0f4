#include "bpf/tracer/sleeps/open_sleeps.h"

#include <algorithm>

#include "bpf/tracer/slots.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kWorthExplaining = std::chrono::milliseconds(50);
constexpr Nanos kWorthSettling = std::chrono::milliseconds(5);
constexpr Nanos kCheckGap = std::chrono::seconds(1);
constexpr Nanos kPatienceForModules = std::chrono::seconds(10);
constexpr std::size_t kMostExplainedInALook = 256;
// A few short sleeps are explained too, since only that shows which disk their like wait for.
constexpr std::size_t kMostSampledInALook = 2;

Instant start_of(const lb_sleep& sleep) {
  return Instant(Nanos(sleep.start));
}

// A copy of each, oldest first, with its slot.
std::vector<std::pair<std::uint32_t, lb_sleep>> list_sleeps(Probes& probes) {
  std::vector<std::pair<std::uint32_t, lb_sleep>> sleeps;
  for_each_taken_slot(probes.sleep_buckets, [&](std::uint32_t slot) {
    lb_sleep& entry = probes.sleeps[slot];
    const __u64 charged = shared(entry.charged).load();
    const lb_sleep copy = entry;
    std::atomic_thread_fence(std::memory_order_acquire);
    if (charged != 0 && shared(entry.charged).load() == charged) sleeps.emplace_back(slot, copy);
  });
  std::ranges::sort(sleeps, {}, [](const auto& each) { return each.second.start; });
  return sleeps;
}

}  // namespace

OpenSleeps::OpenSleeps(Probes& probes, const Names& names, Explainer& explainer,
                       Explanations& explanations, const Writers& writers)
    : probes_(probes),
      names_(names),
      explainer_(explainer),
      explanations_(explanations),
      writers_(writers) {}

bool OpenSleeps::is_due_an_explanation(const lb_sleep& sleep, Nanos age, bool window_over) {
  if (!names_.is_current() && age < kPatienceForModules) return false;
  const Nanos hang(probes_.config().hang_ns);
  if (age >= (window_over ? kWorthSettling : kWorthExplaining) || (hang > Nanos{} && age >= hang))
    return explained_++ < kMostExplainedInALook;
  return (sleep.manner & LB_DEEPLY) != 0 && sleep.kernel == 0 && sampled_++ < kMostSampledInALook;
}

bool OpenSleeps::check(const lb_sleep& sleep, Watched& watched, Instant now) {
  const lb_task_facts& facts = watched.facts = probes_.describe(sleep.task);
  watched.next_check = now + kCheckGap;
  return facts.actor.tid == sleep.tid && facts.is_asleep != 0 && facts.switches == sleep.switches;
}

bool OpenSleeps::explain(std::uint32_t slot, const lb_sleep& sleep, Watched& watched, Instant now) {
  SavedTask task = probes_.saved_task(sleep.tid);
  if (!check(sleep, watched, now)) return false;
  // Without a stack now, the one that is taken at its wake-up will say more.
  const bool has_stack = !task.frames.empty();
  task.sleeper.sleep = sleep;
  auto explanation = explainer_.explain(task);
  if (!explanation) return !has_stack;
  watched.number = explanations_.number_of(std::move(*explanation), now);
  if (has_stack)
    shared(probes_.sleeps[slot].explanation) = lb_explanation_word(sleep.start, watched.number);
  return true;
}

bool OpenSleeps::keep_up_with(std::uint32_t slot, const lb_sleep& sleep, Watched& watched,
                              Instant now, bool window_over) {
  if (now < watched.next_check) return true;
  const Explanation* known = explanations_.find(watched.number, now);
  // A server may not have been found yet.
  const bool wanting =
      known == nullptr || (known->cause.kind == CauseKind::kFuse && !known->holder);
  if (wanting && is_due_an_explanation(sleep, now - start_of(sleep), window_over))
    return explain(slot, sleep, watched, now);
  return known == nullptr || check(sleep, watched, now);
}

void OpenSleeps::dismiss(std::uint32_t slot, const lb_sleep& sleep) {
  __u64 charged = sleep.charged;
  if (shared(probes_.sleeps[slot].charged).compare_exchange_strong(charged, 0))
    shared(probes_.sleep_buckets[slot / LB_BUCKET_SLOTS].tids[slot % LB_BUCKET_SLOTS]) = 0;
}

Nanos OpenSleeps::charge(std::uint32_t slot, const lb_sleep& sleep, Instant now) {
  __u64 charged = sleep.charged;
  const __u64 until = now.time_since_epoch().count();
  const bool taken = charged < until &&
                     shared(probes_.sleeps[slot].charged).compare_exchange_strong(charged, until);
  return Nanos(taken ? until - charged : 0);
}

void OpenSleeps::look(Instant now, bool window_over, std::vector<Pending>& pending,
                      Samples& samples) {
  explained_ = sampled_ = 0;
  for (auto& [slot, watched] : watched_) watched.is_open = false;
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>, std::size_t> sample_of;
  for (const auto& [slot, sleep] : list_sleeps(probes_)) {
    Watched& watched = watched_[slot];
    if (watched.start != sleep.start) watched = {sleep.start};
    watched.is_open = keep_up_with(slot, sleep, watched, now, window_over);
    if (!watched.is_open) dismiss(slot, sleep);
    const Explanation* explanation = explanations_.find(watched.number, now);
    if (!watched.is_open || explanation == nullptr) continue;
    const Nanos due = charge(slot, sleep, now);
    if (watched.facts.is_paused != 0) continue;
    if (explanation->may_hang) {
      pending.push_back({explanation->what(), sleep.cgroup, sleep.tid, start_of(sleep), true, -1,
                         slot, Source::kSleep});
    }
    const std::uint32_t thread = probes_.config().split_thread != 0 ? sleep.tid : 0;
    const auto [place, is_new] =
        sample_of.try_emplace({watched.number, sleep.cgroup, thread}, samples.size());
    if (is_new) {
      const Party waiter{sleep.cgroup, sleep.kernel != 0, now - start_of(sleep),
                         to_task(watched.facts.process)};
      writers_.add_suspect(samples.emplace_back(explanation->sample(waiter, {})),
                           explanation->busy_disk);
    }
    samples[place->second].totals.total += due;
  }
  std::erase_if(watched_, [](const auto& each) { return !each.second.is_open; });
}

std::optional<Inspection> OpenSleeps::inspect(const Pending& wait) {
  const lb_sleep sleep = probes_.sleeps[wait.slot];
  const auto found = watched_.find(wait.slot);
  const Instant now = std::chrono::steady_clock::now();
  if (found == watched_.end() || start_of(sleep) != wait.start) return std::nullopt;
  Watched& watched = found->second;
  const Explanation* explanation =
      explain(wait.slot, sleep, watched, now) ? explanations_.find(watched.number, now) : nullptr;
  if (explanation == nullptr) return std::nullopt;
  const Party waiter{sleep.cgroup, sleep.kernel != 0, {}, to_task(watched.facts.process)};
  Inspection seen{explanation->sample(waiter, {.total = now - wait.start}),
                  explanation->holder_state};
  writers_.add_suspect(seen.sample, explanation->busy_disk);
  return seen;
}

}  // namespace lockblame::bpf
