#include "bpf/tracer/sleeps/retries.h"

#include <utility>

#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

constexpr std::uint64_t kFewestFruitlessCalls = 20;
constexpr Nanos kMemory = std::chrono::seconds(5);

}  // namespace

Retries::Retries(const Probes& probes, const Names& names, Explainer& explainer)
    : probes_(probes),
      explainer_(explainer),
      lock_(probes.config().wants_sleeps != 0 && probes.config().count_sleeps != 0
                ? names.catalog().symbols->address_of("rtnl_mutex")
                : 0) {
  lock_ = Object(probes, names.catalog().find_struct("mutex"), lock_).at("owner").address();
}

Address Retries::owner() const {
  constexpr Address kFlags = 7;
  return lock_ == 0 ? 0 : probes_.number(lock_) & ~kFlags;
}

Sample Retries::sample_of(const Retrier& retrier, const Totals& totals, Address holder) const {
  Explanation explanation{{CauseKind::kRetry, "rtnl_trylock"}};
  if (holder != 0 && holder != retrier.facts.actor.task) {
    explanation.holder = to_party(probes_.describe(holder));
    explanation.holder->evidence = Evidence::kOwner;
  }
  return explanation.sample(to_party(retrier.facts), totals);
}

void Retries::end_run(Retrier& retrier, Samples& samples) {
  if (std::exchange(retrier.is_stuck, false))
    samples.push_back(sample_of(retrier, counting_one(retrier.seen - *retrier.start), 0));
  retrier.start.reset();
}

void Retries::sight(const lb_task_facts& facts, Instant now, Address holder, Samples& samples) {
  Retrier& retrier = retriers_.try_emplace(facts.actor.tid, Retrier{facts, now}).first->second;
  const std::uint64_t calls = facts.file_calls - retrier.facts.file_calls;
  const std::uint64_t bytes = facts.file_bytes - retrier.facts.file_bytes;
  if (bytes != 0) end_run(retrier, samples);
  if (!retrier.start) {
    retrier.start = now;
    retrier.calls_at_start = facts.file_calls;
  }
  retrier.is_stuck |= facts.file_calls - retrier.calls_at_start >= kFewestFruitlessCalls;
  const Nanos since_last_sample = now - last_sample_;
  // A task that is not stuck outright may still have retried for part of the time. A successful
  // call transfers at least one byte, so far more calls than bytes means retries. A task never
  // sleeps while it retries, so the time counted is at most the time for which it was runnable.
  const Nanos due = retrier.is_stuck ? since_last_sample
                    : calls >= bytes + kFewestFruitlessCalls
                        ? std::min(since_last_sample, Nanos(facts.busy_ns - retrier.facts.busy_ns))
                        : Nanos{};
  retrier.facts = facts;
  retrier.seen = now;
  if (due > Nanos{}) samples.push_back(sample_of(retrier, {.total = due}, holder));
}

void Retries::sample(Instant now, Address holder, Samples& samples) {
  // Blame the time since the previous poll on a holder only if the same task held rtnl_mutex at
  // both polls.
  const Address steady_holder = std::exchange(owner_at_last_sample_, holder) == holder ? holder : 0;
  if (holder != 0) {
    probes_.scan(LB_NETWORK_USERS, [&](const lb_sleeper& user) {
      sight(probes_.describe(user.sleep.task), now, steady_holder, samples);
    });
  }
  last_sample_ = now;
}

void Retries::look(Instant now, std::vector<Pending>& pending, Samples& samples) {
  const Address holder = owner();
  scans_.run([&] { sample(now, holder, samples); });
  for (auto& [tid, retrier] : retriers_) {
    if (holder == 0 || retrier.seen != last_sample_) end_run(retrier, samples);
    if (retrier.is_stuck) {
      pending.push_back({lock_ + 1, retrier.facts.actor.cgroup, tid, *retrier.start, true, -1, 0,
                         WaitSource::kRetry});
    }
  }
  std::erase_if(retriers_,
                [this](auto& each) { return last_sample_ - each.second.seen > kMemory; });
}

std::optional<Inspection> Retries::inspect(const Pending& wait) {
  const auto found = retriers_.find(wait.tid);
  const Address holder = owner();
  if (found == retriers_.end() || holder == 0) return std::nullopt;
  Inspection seen{
      sample_of(found->second, {.total = std::chrono::steady_clock::now() - wait.start}, holder)};
  if (seen.sample.holder)
    seen.holder_state = explainer_.examine(*seen.sample.holder, probes_.describe(holder).state);
  return seen;
}

}  // namespace lockblame::bpf
