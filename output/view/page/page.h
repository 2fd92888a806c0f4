#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/view/page/timeline.h"
#include "output/view/summary/summary.h"

namespace lockblame::view {

// The report as one HTML file that needs no network.
class Page {
 public:
  // Takes the events that the summary counts.
  void add(const event::Event& event);

  [[nodiscard]] std::string html(const Summary& summary,
                                 const std::vector<std::string>& notes) const;

 private:
  [[nodiscard]] std::string row_json(const Row& row) const;
  [[nodiscard]] std::string data(const Summary& summary,
                                 const std::vector<std::string>& notes) const;

  Tally rows_{blame_keys()};
  Tally waiter_stacks_{{Key::kWaiter, Key::kLock, Key::kHolder, Key::kStack}};
  Tally holder_stacks_{{Key::kWaiter, Key::kLock, Key::kHolder, Key::kHolderStack}};
  Timeline timeline_;
};

// web/page.html with its styles and scripts inlined by the build.
std::string_view page_template();

}  // namespace lockblame::view
