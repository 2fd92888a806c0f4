#pragma once

#include <set>
#include <string>
#include <utility>

#include "output/view/page/page_data.h"

namespace lockblame::view {

// `--holder db` also chooses db.service, and a container that is called db in any pod. The page has
// to choose the same holders as the command in its footer, so it is told of such other names.
class HolderAliases {
 public:
  void add(const event::Party& holder);
  // Call this after everything else has been written to `data`. It writes only the aliases that
  // also appear as a name on the page, since the page's reader cannot choose any other.
  void write(PageData& data) const;

 private:
  std::set<event::WorkloadKey> seen_;
  std::set<std::pair<std::string, std::string>> names_and_aliases_;
};

}  // namespace lockblame::view
