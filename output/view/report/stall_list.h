#pragma once

#include <string>
#include <string_view>

#include "output/analysis/sums/long_waits.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// Only what a list needs of a stall or a hang, to save memory. Its names have been through
// as_text(), and are empty if there is no such party.
struct StallLine {
  event::Time start;
  event::Nanos duration{};
  std::uint32_t waiters = 0;
  event::Type type = event::Type::kStall;
  bool ongoing = false;
  bool deadlock = false;
  std::string host;
  std::string waiter;
  std::string what;
  std::string holder;
  std::string root_cause;
  std::string suspect;
  std::string message;
  std::vector<std::string> waiter_stack;
  std::vector<std::string> holder_stack;
};

// The line includes only the stacks that `presentation` asks for.
StallLine line_of(const analysis::WholeWait& whole, const Presentation& presentation);

// What a list of stalls adds about this one, such as "not over; root cause: s3fs".
std::string note_on(const StallLine& line);

// Lists the stalls and hangs in the order in which they began. If there are more than
// `presentation.top`, only the longest are listed.
std::string stall_list(std::vector<StallLine> lines, const Runs& runs, std::string_view format,
                       const Presentation& presentation);

}  // namespace lockblame::view
