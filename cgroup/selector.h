#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// How every typed name matches. A backslash is itself, since unit names are full of them.
bool fits(const std::string& glob, const std::string& text);

// Chooses workloads by name. Globs of one field are alternatives, all fields must hold, and an
// exclusion wins. A workload that another made below itself is chosen along with its maker.
class Selector {
 public:
  struct Globs {
    std::vector<std::string> include;
    std::vector<std::string> exclude;
  };

  struct Fields {
    Globs containers;
    Globs pods;
    Globs pod_uids;
    Globs namespaces;
    Globs units;
    Globs owners;
  };

  Selector() = default;
  explicit Selector(const Fields& fields);

  bool empty() const { return rules_.empty(); }
  bool matches(const Identity& identity) const;

  // The globs that fit none of these workloads, as they were typed: "--container web".
  std::vector<std::string> unmatched(std::span<const std::shared_ptr<const Identity>> known) const;

 private:
  struct Rule {
    std::string option;
    bool (*fits)(const std::string& glob, const Identity&);
    Globs globs;
  };

  std::vector<Rule> rules_;
};

// Each option that would choose this workload by a name of its own, as in "--container web".
std::vector<std::string> selectors_of(const Identity& identity);

}  // namespace lockblame::cgroup
