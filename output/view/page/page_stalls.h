#pragma once

#include <map>
#include <utility>

#include "output/analysis/sums/long_waits.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// Collects the stalls and hangs for the HTML page. It keeps at most kMost, preferring deadlocks and
// then the longest.
class PageStalls {
 public:
  static constexpr std::size_t kMost = 3000;

  explicit PageStalls(PageData& data) : data_(data) {}

  void add(const analysis::WholeWait& whole);
  void write();

 private:
  nlohmann::json party(const char* role, const event::Party& party);
  nlohmann::json parties_to(const event::LongWait& stall);

  PageData& data_;
  std::uint64_t count_ = 0;
  // Each stall's JSON, keyed by whether it is a deadlock and by its duration.
  std::multimap<std::pair<bool, event::Nanos>, std::string> kept_;
};

}  // namespace lockblame::view
