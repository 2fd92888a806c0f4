// How far a summary can be trusted, in sentences.
#pragma once

#include <string>
#include <vector>

#include "output/analysis/sums/summary.h"

namespace lockblame::analysis {

inline constexpr std::string_view kNeverSeen =
    "Never seen on any host: waits for a reply over the network, asynchronous I/O, and locks "
    "inside Go, Java and Python programs. `lockblame explain never-seen` has the whole list.";

// Formats a time as in "2026-01-09 10:15:00 UTC".
std::string format_moment(event::Time time);

// Says which hosts were watched, and when.
std::string scope_sentence(const Runs& runs);

// Says for what share of the waiting the lock or cause is known, and for what share the holder is.
std::string coverage_sentence(const Summary& summary);

// Names the filters that match nothing, and the most similar names. Empty if all filters match.
std::string unmatched_sentence(const Runs& runs);

// Says what these agents could not see. Empty if they reported no blind spots.
std::string blind_spots_sentence(const Runs& runs);

// Sentences on what the agents reported as lost, and on events that are missing from the input.
// Empty if neither happened.
std::vector<std::string> losses_in_words(const Runs& runs);

// Sentences on losses, missing or duplicate events, filters that match nothing, and blind spots.
// Empty if there are none.
std::vector<std::string> warnings(const Runs& runs);

// The coverage sentence and the warnings. It says "Nothing was lost." if there were no losses,
// missing events or blind spots.
std::string closing_line(const Summary& summary);

}  // namespace lockblame::analysis
