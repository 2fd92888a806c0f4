#include "output/analysis/judge/judge.h"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <utility>

namespace lockblame::analysis {
namespace {

using namespace std::chrono_literals;

// decide() runs only at multiples of this quarter of a second. So a hundred stalls that arrive
// together cause one run of it, and not a hundred.
using DecisionStep = std::chrono::duration<Nanos::rep, std::ratio<1, 4>>;

// The events of a reporting window are judged this long after the window's end. By then its
// pressure events have arrived, and so has the first event of any stall or hang that began in it.
constexpr Nanos kWindowDelay = 1500ms;
// An incident is first reported this long after it began. If a lock's holder gets stuck, its victim
// gets stuck a moment later. The delay lets the judge see both and report one incident, for the
// victim, where it would otherwise have reported one for the holder too.
constexpr Nanos kOpeningDelay = 2s;
// An ongoing incident must be repeated within kHeartbeat. The second that is taken off allows for
// the delay until the next decision.
constexpr Nanos kRepeatGap = event::kHeartbeat - 1s;

// A hash of what an incident says, such as who is blamed and which advice applies, without its
// figures. An ongoing incident is sent again when the hash changes.
std::uint64_t gist_of(const Harm& harm, const Connections& connections, bool has_parts) {
  std::size_t gist = static_cast<std::size_t>(harm.blame.outcome);
  for (const event::WorkloadKey key : parties_to(harm)) boost::hash_combine(gist, key);
  const event::Party* holder = harm.blame.holder;
  boost::hash_combine(gist, holder != nullptr ? key_of(holder->workload) : 0);
  boost::hash_combine(gist, harm.stretch.is_deadlock);
  boost::hash_combine(gist, has_parts);
  boost::hash_combine(gist, connections.is_side_effect);
  boost::hash_combine(gist, connections.behind_the_holder != nullptr);
  boost::hash_combine(gist, advice_name_for(harm.blame, connections.culprits_limit));
  return gist;
}

}  // namespace

void Judge::schedule(Nanos time) {
  next_decision_ = std::min<Nanos>(next_decision_, std::chrono::ceil<DecisionStep>(time));
}

WindowEvidence& Judge::window_ending(Moment end) {
  const auto [window, is_new] = windows_.try_emplace(end.steady);
  if (is_new) {
    window->second.end = end;
    schedule(end.steady + kWindowDelay);
  }
  return window->second.evidence;
}

// Makes the decisions that were due before the event was sent, and returns when it was sent.
Moment Judge::advance_to(const event::Event& event) {
  // Cap the time, so that adding a duration to it cannot overflow.
  const Moment sent{std::min(event.steady_time(), Nanos::max() - 4 * kLongestTime),
                    event.timestamp};
  if (run_ == 0) run_ = run_of(event);
  advance(sent.steady);
  return latest_ = sent;
}

void Judge::add(event::Event&& event) {
  auto* row = std::get_if<event::Row>(&event.body);
  if (row == nullptr) return add(std::make_shared<const event::Event>(std::move(event)));
  const auto kept = std::make_shared<const event::Row>(std::move(*row));
  window_ending(advance_to(event)).add(*kept, kept);
}

void Judge::add(const std::shared_ptr<const event::Event>& event) {
  const Moment sent = advance_to(*event);
  if (const auto* row = std::get_if<event::Row>(&event->body)) {
    window_ending(sent).add(*row, {event, row});
  } else if (const auto* pressure = std::get_if<event::Pressure>(&event->body)) {
    window_ending(sent).add(*pressure);
  } else if (const auto* wait = std::get_if<event::LongWait>(&event->body)) {
    if (wait->waiter->is_interrupt()) return;
    const Subject subject = subject_of(*wait);
    FollowedSubject& followed = followed_[subject];
    note_end(subject, followed, followed.timeline.add(*wait, sent));
    schedule(sent.steady);
  }
}

void Judge::advance(Nanos now) {
  while (next_decision_ < now) decide(std::exchange(next_decision_, Nanos::max()), false);
  now_ = std::max(now_, now);
}

void Judge::finish() {
  if (now_ != Nanos::min()) decide(now_, true);
  followed_.clear();
  next_decision_ = Nanos::max();
}

void Judge::note_end(const Subject& subject, FollowedSubject& followed,
                     std::optional<Stretch> stretch) {
  if (stretch)
    ended_.emplace_back(subject, std::move(*stretch), std::exchange(followed.reported, {}));
}

void Judge::judge_windows(Nanos ending_by) {
  for (; !windows_.empty() && windows_.begin()->first <= ending_by;
       windows_.erase(windows_.begin())) {
    auto& [end, evidence] = windows_.begin()->second;
    window_length_ = evidence.length();
    for (const auto& [subject, finding] : evidence.take_findings()) {
      if (!followed_.contains(subject) && !Timeline::may_start_with(finding, window_length_))
        continue;
      FollowedSubject& followed = followed_[subject];
      note_end(subject, followed, followed.timeline.add(finding, end, window_length_));
    }
    judged_until_ = std::max(judged_until_, end.steady);
  }
  if (!windows_.empty()) schedule(windows_.begin()->first + kWindowDelay);
}

void Judge::decide(Nanos now, bool is_last) {
  judge_windows(is_last ? Nanos::max() : now - kWindowDelay);
  std::vector<Candidate> candidates;
  const auto add_candidate = [&candidates](const Subject& subject, Stretch stretch,
                                           Reported& reported) {
    reported.ongoing_parts.clear();  // gather_parts() finds them afresh
    if (reported.id.empty() && !stretch.is_significant()) return;
    Blame blame = find_blame(stretch.seen);
    candidates.push_back({{subject, std::move(stretch), std::move(blame)}, &reported});
  };
  // The waiting of these has stopped. Each is ended below, unless a part of its incident goes on.
  std::vector<std::pair<Subject, FollowedSubject*>> stopped;
  for (auto& [subject, followed] : followed_) {
    Timeline& timeline = followed.timeline;
    timeline.forget_silent_waits(now);
    std::optional<Stretch> stretch = timeline.current(now);
    if (!stretch) continue;
    const Nanos end_due = timeline.end_due(judged_until_, window_length_ + kWindowDelay);
    if (is_last ? !stretch->is_stuck_now : end_due <= now) {
      stopped.emplace_back(subject, &followed);
    } else {
      schedule(end_due);
      add_candidate(subject, std::move(*stretch), followed.reported);
    }
  }
  for (auto& [subject, stretch, reported] : ended_)
    add_candidate(subject, std::move(stretch), reported);
  for (const auto& [subject, followed] : stopped)
    add_candidate(subject, followed->timeline.as_ended(), followed->reported);
  connect(candidates, now);
  gather_parts(candidates);
  // Report the ended incidents first. When a new holder takes over, one incident ends and the next
  // begins, and the listener should get them in that order.
  for (const bool is_over : {true, false}) {
    for (const Candidate& each : candidates) {
      if (each.stretch.is_over == is_over) tell(each, now, is_last);
    }
  }
  ended_.clear();
  for (const auto& [subject, followed] : stopped) {
    if (!followed->reported.ongoing_parts.empty()) continue;
    followed->timeline.end();
    followed->reported = {};
  }
  std::erase_if(followed_, [&](const auto& each) {
    return each.second.timeline.is_spent(now, judged_until_);
  });
}

// Marks each candidate incident that is only a side effect (the "other side") of another candidate,
// as when a culprit also waits for the lock that it hogs. What the side effect shows, such as a
// limit on the culprit, is passed on to the main candidate.
void Judge::connect(std::vector<Candidate>& candidates, Nanos now) {
  if (candidates.size() < 2) return;
  std::multimap<event::WorkloadKey, const Candidate*> by_party;
  for (const Candidate& each : candidates) {
    for (const event::WorkloadKey key : parties_to(each)) by_party.emplace(key, &each);
  }
  // If two candidates each look like a side effect of the other, the one that ranks higher stays an
  // incident. One that has already been reported as an incident ranks higher. If that does not
  // decide, the one with more time held up does.
  const auto rank = [](const Candidate& each) {
    const bool is_told = !each.reported->id.empty() && !each.reported->connections.is_side_effect;
    return std::tuple(is_told, each.stretch.held_up, each.subject);
  };
  for (Candidate& each : candidates) {
    const auto [first, last] = by_party.equal_range(each.subject.waiter);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      const Candidate& other = *entry.second;
      return is_other_side(each, other) &&
             !(is_other_side(other, each) && rank(each) > rank(other));
    });
    if (found != last) each.other_side_of = found->second;
  }
  for (const Candidate& each : candidates) {
    if (each.other_side_of == nullptr) continue;
    const Candidate& other = *each.other_side_of;
    each.reported->explained_at = now;
    each.reported->victim = other.blame.example;
    // If `each` has lasted more than twice as long as `other`, which would explain it, then it is a
    // problem in its own right and is not labelled as a side effect.
    each.reported->connections.is_side_effect =
        other.stretch.duration() >= each.stretch.duration() / 2;
    if (other.subject.waiter != each.subject.waiter)
      other.reported->connections.learn_from(each.blame, other.blame);
  }
}

// Records, for each incident about a busy disk, the waits under other causes that connect() has
// made a part of it. While a part goes on, so does the incident. Waits that already have an
// incident of their own are counted in that one only.
void Judge::gather_parts(std::vector<Candidate>& candidates) {
  for (const Candidate& part : candidates) {
    const Candidate* whole = &part;
    while (whole->reported->id.empty() && whole->other_side_of != nullptr &&
           is_on_the_same_busy_disk(*whole, *whole->other_side_of))
      whole = whole->other_side_of;
    if (whole == &part) continue;
    const auto add_ended = [&sum = whole->reported->ended_parts](const Stretch& ended) {
      if (sum) return sum->include(ended);
      sum = std::make_unique<Stretch>(ended);
    };
    if (const auto its_own = std::move(part.reported->ended_parts)) add_ended(*its_own);
    if (part.stretch.is_over) {
      add_ended(part.stretch);
    } else {
      whole->reported->ongoing_parts.push_back(part.subject);
    }
  }
  for (Candidate& each : candidates) each.stretch.is_over &= each.reported->ongoing_parts.empty();
}

Stretch Judge::with_parts(Stretch stretch, const Reported& reported, Nanos now) const {
  if (reported.ended_parts) stretch.include(*reported.ended_parts);
  for (const Subject& subject : reported.ongoing_parts) {
    if (const auto part = followed_.at(subject).timeline.current(now)) stretch.include(*part);
  }
  return stretch;
}

void Judge::tell(const Candidate& each, Nanos now, bool is_last) {
  const Stretch& stretch = each.stretch;
  Reported& reported = *each.reported;
  const bool is_final = stretch.is_over || is_last;
  const bool is_new = reported.id.empty();
  if (is_new) {
    // `explained_at` is when this waiting was last found to be a side effect of another incident.
    // Open an incident for it only if it has gone on well past that time. For short waits the
    // margin is a whole window, because they are reported only per window, and so can seem to
    // outlast the other incident by that much.
    const Nanos outlived_by = stretch.is_stuck_now ? threshold::kLongWait : window_length_;
    if (stretch.until - outlived_by <= reported.explained_at) {
      if (is_final && listener_.on_other_side)
        listener_.on_other_side(describe(each, reported, now), *reported.victim->waiter);
      return;
    }
    if (!is_final && now < stretch.began + kOpeningDelay)
      return schedule(stretch.began + kOpeningDelay);
    reported.connections.is_side_effect = false;
    reported.id = new_id(each);
  }
  const bool has_parts = reported.ended_parts || !reported.ongoing_parts.empty();
  const std::uint64_t gist = gist_of(each, reported.connections, has_parts);
  if (is_new || is_final || gist != reported.gist || now >= reported.last_sent + kRepeatGap) {
    reported.gist = gist;
    reported.last_sent = now;
    if (is_final || listener_.wants_updates) listener_.on_incident(describe(each, reported, now));
  }
  if (!is_final) schedule(reported.last_sent + kRepeatGap);
}

std::string Judge::new_id(const Harm& harm) const {
  std::size_t id = run_;
  boost::hash_combine(id, harm.subject.waiter);
  boost::hash_combine(id, harm.subject.awaited);
  boost::hash_combine(id, harm.stretch.began.count());
  return fmt::format("{:016x}", id);
}

event::Incident Judge::describe(const Harm& harm, const Reported& reported, Nanos now) const {
  const Stretch stretch = with_parts(harm.stretch, reported, now);
  event::Incident incident = to_incident(stretch, harm.blame, reported.connections);
  incident.id = reported.id.empty() ? new_id(harm) : reported.id;
  incident.until = latest_.wall_at(stretch.until);
  return incident;
}

std::vector<event::Incident> Judge::ongoing() const {
  std::vector<event::Incident> incidents;
  for (const auto& [subject, followed] : followed_) {
    if (followed.reported.id.empty()) continue;
    Stretch stretch = *followed.timeline.current(now_);
    Blame blame = find_blame(stretch.seen);
    incidents.push_back(
        describe({subject, std::move(stretch), std::move(blame)}, followed.reported, now_));
  }
  return incidents;
}

}  // namespace lockblame::analysis
