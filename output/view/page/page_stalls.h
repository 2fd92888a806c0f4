#pragma once

#include <map>
#include <utility>

#include "output/analysis/sums/long_waits.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// The page's stalls and hangs, each with its finding: the deadlocks, then the longest.
class PageStalls {
 public:
  static constexpr std::size_t kMost = 3000;

  // Their names go into `texts`.
  explicit PageStalls(Texts& texts) : texts_(texts) {}

  void add(const analysis::WholeWait& whole);
  void write(PageData& data);

 private:
  nlohmann::json party(const char* role, const event::Party& party);

  Texts& texts_;
  std::uint64_t count_ = 0;
  std::multimap<std::pair<bool, event::Nanos>, std::string> kept_;  // as JSON
};

}  // namespace lockblame::view
