#include "output/analysis/sums/caveats.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::analysis {
namespace {

using event::format_count;
using event::format_share;

std::tm utc(event::Time time) {
  return fmt::gmtime(std::time_t{time.time_since_epoch() / std::chrono::seconds(1)});
}

std::string in_words(const std::set<std::string>& blind_spots) {
  std::vector<std::string> phrases(blind_spots.begin(), blind_spots.end());
  for (std::string& phrase : phrases) {
    if (phrase.find(' ') == std::string::npos) std::ranges::replace(phrase, '_', ' ');
  }
  return fmt::to_string(fmt::join(phrases, "; "));
}

std::string format_period(const Period& period) {
  const auto day = [](event::Time time) { return std::chrono::floor<std::chrono::days>(time); };
  const std::string_view end = day(period.from) == day(period.to) ? "{:%T}" : "{:%F %T}";
  return fmt::format("{:%F %T} to {} UTC", utc(period.from),
                     fmt::format(fmt::runtime(end), utc(period.to)));
}

}  // namespace

std::string format_moment(event::Time time) {
  return fmt::format("{:%F %T} UTC", utc(time));
}

std::string scope_sentence(const Runs& runs) {
  const auto period = runs.period();
  if (!period) return "No events in this period.";
  const std::set<std::string> hosts = runs.hosts();
  return fmt::format("Watched {} for {}, from {}.",
                     hosts.size() == 1 ? *hosts.begin() : format_count(hosts.size(), "host"),
                     event::format_duration(runs.watched()), format_period(*period));
}

std::string coverage_sentence(const Summary& summary) {
  const event::Nanos total = summary.total().total;
  if (total == event::Nanos{}) return "Coverage: no waiting to explain.";
  const Coverage& coverage = summary.coverage();
  std::string text = fmt::format("Coverage: {} of the time has a named lock{}, {} a named holder",
                                 format_share(coverage.named_lock + coverage.named_cause, total),
                                 coverage.named_cause > event::Nanos{} ? " or cause" : "",
                                 format_share(coverage.named_holder, total));
  if (coverage.folded == event::Nanos{}) return text + ".";
  return fmt::format("{}; {} is in folded rows.", text, format_share(coverage.folded, total));
}

std::string unmatched_sentence(const Runs& runs) {
  const auto& [options, nearest, is_by_the_agent] = runs.unmatched();
  if (options.empty()) return "";
  // A workload that never waited appears in no event. So in saved events it looks the same as a
  // mistyped name, and only the agent can say that nothing has the name.
  std::string text = is_by_the_agent
                         ? fmt::format("Nothing has the name in {}.", fmt::join(options, ", "))
                         : fmt::format("No waits were seen for {}.", fmt::join(options, ", "));
  if (!nearest.empty()) {
    text += fmt::format(is_by_the_agent ? fmt::runtime(" The nearest is {}.")
                                        : fmt::runtime(" The events do have {}."),
                        fmt::join(nearest, ", "));
  }
  return event::as_text(text);
}

std::string blind_spots_sentence(const Runs& runs) {
  const std::set<std::string> blind_spots = runs.blind_spots();
  return blind_spots.empty() ? "" : fmt::format("Blind spots: {}.", in_words(blind_spots));
}

std::vector<std::string> losses_in_words(const Runs& runs) {
  std::vector<std::string> found;
  if (const event::Losses lost = runs.lost().value_or(event::Losses{}); lost != event::Losses{})
    found.push_back("The agent lost " + event::describe(lost) + ".");
  if (const std::uint64_t missing = runs.missing_events(); missing > 0)
    found.push_back("By seq, the input lacks " + format_count(missing, "event") + ".");
  return found;
}

std::vector<std::string> warnings(const Runs& runs) {
  std::vector<std::string> found = losses_in_words(runs);
  if (runs.repeats() > 0) {
    found.push_back("The input repeats " + format_count(runs.repeats(), "event") +
                    "; each is counted once.");
  }
  found.insert(found.end(), {unmatched_sentence(runs), blind_spots_sentence(runs)});
  std::erase(found, "");
  return found;
}

std::string closing_line(const Summary& summary) {
  const Runs& runs = summary.runs();
  std::vector<std::string> sentences{coverage_sentence(summary)};
  if (!runs.lost()) sentences.emplace_back("Losses are unknown without a status event.");
  if (runs.lost() == event::Losses{} && runs.missing_events() == 0 && runs.blind_spots().empty()) {
    sentences.emplace_back("Nothing was lost.");
  }
  std::ranges::move(warnings(runs), std::back_inserter(sentences));
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace lockblame::analysis
