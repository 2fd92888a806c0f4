#pragma once

#include <map>
#include <utility>

#include "output/analysis/sums/long_waits.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// The page's stalls and hangs, each with its message: the deadlocks, then the longest.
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
  std::multimap<std::pair<bool, event::Nanos>, std::string> kept_;  // as JSON
};

}  // namespace lockblame::view
