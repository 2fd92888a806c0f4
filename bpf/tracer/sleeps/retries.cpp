#include "bpf/tracer/sleeps/retries.h"

#include <utility>

#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

constexpr std::uint64_t kFewestFruitlessCalls = 20;

// For the end of a wait whose time is already in rows.
Totals counting_one(Nanos duration) {
  Totals totals{.count = 1, .min = duration, .max = duration};
  Nanos threshold = std::chrono::microseconds(10);
  for (std::uint64_t& over : totals.over)
    over = duration > std::exchange(threshold, 10 * threshold);
  return totals;
}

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
  if (holder != 0 && holder != retrier.last.task) {
    explanation.holder = to_party(probes_.describe(holder));
    explanation.holder->evidence = Evidence::kOwner;
  }
  return explanation.sample(retrier.party, totals);
}

void Retries::end_all(Samples& samples) {
  for (const auto& [tid, retrier] : std::exchange(retriers_, {})) {
    if (retrier.is_stuck)
      samples.push_back(sample_of(retrier, counting_one(retrier.charged - retrier.start), 0));
  }
}

void Retries::scan(Instant now, Address holder, Samples& samples) {
  std::map<std::uint32_t, Retrier> next;
  for (const lb_file_user& user : probes_.users_of_network_settings()) {
    const auto known = retriers_.find(user.tid);
    if (known == retriers_.end() || known->second.last.bytes != user.bytes) {
      next[user.tid] = {user, to_party(probes_.describe(user.task)), now, now};
      continue;
    }
    Retrier& retrier = next.insert(retriers_.extract(known)).position->second;
    retrier.is_stuck |= user.calls - retrier.last.calls >= kFewestFruitlessCalls;
    if (!retrier.is_stuck) continue;
    samples.push_back(sample_of(retrier, {.total = now - retrier.charged}, holder));
    retrier.charged = now;
  }
  end_all(samples);
  retriers_ = std::move(next);
}

void Retries::look(Instant now, std::vector<Pending>& pending, Samples& samples) {
  const Address holder = owner();
  if (std::exchange(owner_at_last_look_, holder) == 0 || holder == 0) return end_all(samples);
  scans_.run([&] {
    scan(now, std::exchange(owner_at_last_scan_, holder) == holder ? holder : 0, samples);
  });
  for (const auto& [tid, retrier] : retriers_) {
    if (retrier.is_stuck) {
      pending.push_back(
          {lock_ + 1, retrier.party.cgroup, tid, retrier.start, true, -1, 0, Source::kRetry});
    }
  }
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
