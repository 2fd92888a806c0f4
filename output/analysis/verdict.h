// The verdict says whether there was a problem, who was behind it and what to do. It is the first
// thing that a report shows.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/summary.h"

namespace lockblame::analysis {

// The HTML page shows these sentences unchanged whenever its reader's filters match no incident. So
// they must be true for any filter, and must not contain figures.
inline constexpr std::string_view kNoIncident = "No incident was found.";
inline constexpr std::string_view kWhatCountsAsAnIncident =
    "`lockblame explain incident` says what counts as one.";
inline constexpr std::string_view kNothingWatched =
    "Nothing was watched: the events show no agent running in this period, so nothing is known of "
    "it.";

struct Verdict {
  std::optional<bool> significant;  // empty if nothing was watched
  std::optional<HostIncident> worst;
  std::uint64_t incidents = 0;
  event::Nanos watched{};
  std::set<std::string> blind_spots;
  // The waiting per second, added up over all threads, so it can exceed a second. It is that of the
  // worst incident or, if there is none, that of the workload and lock or cause with the most
  // waiting.
  event::Nanos waiting_per_second{};

  std::vector<std::string> sentences;  // never empty: what happened, then who is behind it
  // Where and when the worst incident began. Empty if it is the only incident and covers nearly all
  // that was watched, on a single host.
  std::string when;
  std::vector<std::string> advice;
  std::vector<std::string> others;   // a line for each of the next few incidents
  std::vector<std::string> caveats;  // what was not watched, or could not be seen
};

Verdict verdict_on(const Summary& summary, const IncidentList& incidents);

// The verdict where there is no incident.
Verdict all_clear(const Summary& summary);

// What happened, and then who is behind it. There is at least one sentence.
std::vector<std::string> sentences_of(const event::Incident& incident);
// The likely cause, and then what to do.
std::vector<std::string> advice_of(const event::Incident& incident);

// One short sentence on who is behind the incident, such as "The culprit is backup.", "The suspect
// is backup." or "No culprit is proved."
std::string who_in_brief(const event::Incident& incident);

}  // namespace lockblame::analysis
