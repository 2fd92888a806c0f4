#include "output/analysis/verdict.h"

#include <fmt/format.h>

#include "output/analysis/judge/thresholds.h"
#include "output/analysis/sums/caveats.h"
#include "output/analysis/sums/long_waits.h"
#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::analysis {
namespace {

using namespace std::chrono_literals;
using event::format_duration;

constexpr std::size_t kMostTold = 5;

Nanos per_second(Nanos time, Nanos during) {
  if (during < 1ms) return {};
  const std::chrono::duration<double> rate(share_of(time, during));
  return std::chrono::round<Nanos>(std::min<std::chrono::duration<double>>(rate, kLongestTime));
}

std::string where_and_when(const HostIncident& each, bool names_host) {
  const std::string host = event::shorten(event::as_text(each.host), 200);
  return fmt::format("{}at {}", names_host ? "on " + host + " " : "",
                     format_moment(each.incident.began));
}

void tell_incidents(const Runs& runs, const IncidentList& incidents, Verdict& verdict) {
  const bool names_hosts = runs.hosts().size() > 1;
  incidents.for_each(kMostTold, [&](const HostIncident& each) {
    if (!verdict.worst) {
      verdict.worst = each;
      return;
    }
    verdict.others.push_back(fmt::format("Also, {}: {} {}", where_and_when(each, names_hosts),
                                         each.incident.finding.harm, who_in_brief(each.incident)));
  });
  if (verdict.incidents > kMostTold) {
    verdict.others.push_back(fmt::format("There were {} in all. --incidents lists each.",
                                         event::format_count(verdict.incidents, "incident")));
  }
  const event::Incident& worst = verdict.worst->incident;
  verdict.significant = true;
  verdict.waiting_per_second =
      per_second(std::max(worst.waiting, time_held_up(worst)), worst.duration);
  verdict.sentences = sentences_of(worst);
  verdict.advice = advice_of(worst);
  if (names_hosts || verdict.incidents > 1 || verdict.watched - worst.duration > 2min)
    verdict.when = fmt::format("It began {}.", where_and_when(*verdict.worst, names_hosts));
}

void tell_largest_waiting(const Summary& summary, Verdict& verdict) {
  verdict.significant = false;
  const LargestWaiting& largest = summary.largest();
  const bool saw_nothing = summary.total() == event::Wait{} && summary.long_waits().count == 0;
  if (const std::string unmatched = unmatched_sentence(summary.runs());
      saw_nothing && !unmatched.empty()) {
    verdict.sentences = {unmatched};
  } else if (saw_nothing && summary.filtered()) {
    verdict.sentences = {"No waits were seen that match the filters."};
  } else if (largest.time == Nanos{}) {
    verdict.sentences = {"Nothing significant: no workload was seen waiting in the kernel."};
  } else {
    verdict.waiting_per_second = per_second(largest.time, summary.runs().time_of_rows(largest.run));
    verdict.sentences = {
        fmt::format("Nothing significant: the most that any workload waited for one thing is {} "
                    "({} a second), by {} for {}.",
                    format_duration(largest.time), format_duration(verdict.waiting_per_second),
                    largest.waiter, largest.awaited)};
  }
  verdict.sentences.push_back(fmt::format("{} {}", kNoIncident, kWhatCountsAsAnIncident));
}

// Warns if no agent ran during a part of the period that was asked for. If `--since` or `--until`
// was not given, the time of the first or last event is used in its place.
std::string unwatched_sentence(const Runs& runs) {
  if (!runs.period()) return "";
  const Period& asked = runs.asked();
  const Period watched = *runs.period();
  const event::Time from = asked.from == event::Time::min() ? watched.from : asked.from;
  const event::Time to = asked.to == event::Time::max() ? watched.to : asked.to;
  const bool was_asked = asked.from != event::Time::min() || asked.to != event::Time::max();
  const auto length = std::min<event::Time::duration>(to - from, std::chrono::years(100));
  // A running agent may send nothing for a minute (kHeartbeat), so a gap of about that length does
  // not show that it was down, and is not reported.
  const Nanos unwatched = length - runs.watched();
  if (!was_asked || unwatched <= kLongestSilence) return "";
  return fmt::format("No agent watched for {} of this period, so nothing is known of that time.",
                     format_duration(unwatched));
}

std::vector<std::string> caveats_on(const Runs& runs) {
  std::vector<std::string> caveats{unwatched_sentence(runs), blind_spots_sentence(runs)};
  std::erase(caveats, "");
  return caveats;
}

}  // namespace

std::vector<std::string> sentences_of(const event::Incident& incident) {
  std::vector<std::string> sentences{incident.finding.harm, incident.finding.blame};
  std::erase(sentences, "");
  if (sentences.empty()) return {name_in_words(incident.waiter) + " was stuck."};
  return sentences;
}

std::vector<std::string> advice_of(const event::Incident& incident) {
  std::vector<std::string> advice{incident.finding.likely_cause, incident.finding.what_to_do};
  std::erase(advice, "");
  return advice;
}

std::string who_in_brief(const event::Incident& incident) {
  if (const auto& culprit = incident.culprit) {
    const bool is_itself = key_of(culprit->workload) == key_of(incident.waiter.workload);
    return is_itself ? "No other workload is behind it."
                     : fmt::format("The culprit is {}.", name_in_words(*culprit));
  }
  return incident.suspect ? fmt::format("The suspect is {}.", name_in_words(*incident.suspect))
                          : "No culprit is proved.";
}

Verdict all_clear(const Summary& summary) {
  const Runs& runs = summary.runs();
  Verdict verdict{.watched = runs.watched(), .blind_spots = runs.blind_spots()};
  if (verdict.watched == Nanos{} && summary.total() == event::Wait{} &&
      summary.long_waits().count == 0) {
    verdict.sentences = {std::string(kNothingWatched), unmatched_sentence(runs)};
    std::erase(verdict.sentences, "");
    return verdict;
  }
  tell_largest_waiting(summary, verdict);
  verdict.caveats = caveats_on(runs);
  verdict.caveats.emplace_back(kNeverSeen);
  std::ranges::move(losses_in_words(runs), std::back_inserter(verdict.caveats));
  return verdict;
}

Verdict verdict_on(const Summary& summary, const IncidentList& incidents) {
  const Runs& runs = summary.runs();
  Verdict verdict{.incidents = incidents.size(),
                  .watched = runs.watched(),
                  .blind_spots = runs.blind_spots(),
                  .caveats = caveats_on(runs)};
  if (verdict.incidents == 0) return all_clear(summary);
  tell_incidents(runs, incidents, verdict);
  return verdict;
}

}  // namespace lockblame::analysis
