#pragma once

#include <map>
#include <utility>

#include "output/view/page/page_data.h"
#include "output/view/summary/stall_joiner.h"

namespace lockblame::view {

// The page's stalls and hangs, each with its verdict: the deadlocks, then the longest.
class PageStalls {
 public:
  static constexpr std::size_t kMost = 3000;

  // Their names go into `texts`.
  explicit PageStalls(Texts& texts) : texts_(texts) {}

  void add(const event::Event& event, const event::Stall& stall);
  void write(PageData& data);

 private:
  void keep(const StallRecord& record);
  nlohmann::json party(const char* role, const event::Party& party);

  Texts& texts_;
  StallJoiner joiner_;
  std::multimap<std::pair<bool, event::Nanos>, nlohmann::json> kept_;
};

}  // namespace lockblame::view
