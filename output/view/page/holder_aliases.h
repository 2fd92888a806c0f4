#pragma once

#include <set>
#include <string>
#include <utility>

#include "output/view/page/page_data.h"

namespace lockblame::view {

// `lockblame report --holder db` also matches db.service, and a container called db in any pod. The
// HTML page shows the command that is equivalent to its filters, so it must match the same holders.
// This class collects such other names of each holder for the page's script.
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
