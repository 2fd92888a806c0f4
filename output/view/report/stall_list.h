#pragma once

#include <string>
#include <string_view>

#include "output/analysis/sums/long_waits.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// A stall or a hang in few bytes. Its names are safe as text, and empty where there is nobody.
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

// It has the stacks that the presentation asks for.
StallLine line_of(const analysis::WholeWait& whole, const Presentation& presentation);

// What a list of stalls adds about this one, such as "not over; root cause: s3fs".
std::string note_on(const StallLine& line);

// A row for each stall and hang, in the order in which they began. Where there are more than the
// presentation shows, those are the longest.
std::string stall_list(std::vector<StallLine> lines, const Runs& runs, std::string_view format,
                       const Presentation& presentation);

}  // namespace lockblame::view
