#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// Matches a name against a glob that the user typed. A backslash is an ordinary character and not
// an escape, since systemd's unit names are full of them.
bool fits(const std::string& glob, const std::string& text);

// Chooses workloads by their names: the container's, the pod's and so on. Each kind of name has
// globs to include and globs to exclude. If a kind has any globs to include, the workload must
// match one of them. It must also match none of the globs to exclude. A workload that is nested in
// another, as with Docker inside a container, is chosen whenever the outer one is.
class Selector {
 public:
  struct Globs {
    std::vector<std::string> include;
    std::vector<std::string> exclude;
  };

  struct NameGlobs {
    Globs containers;
    Globs pods;
    Globs pod_uids;
    Globs namespaces;
    Globs units;
    Globs owners;
  };

  Selector() = default;
  explicit Selector(const NameGlobs& fields);

  bool empty() const { return rules_.empty(); }
  bool matches(const Identity& identity) const;

  // Lists the globs that match none of these workloads, each with its option: "--container web".
  std::vector<std::string> unmatched(std::span<const std::shared_ptr<const Identity>> known) const;

 private:
  struct Rule {
    std::string option;
    bool (*fits)(const std::string& glob, const Identity&);
    Globs globs;
  };

  std::vector<Rule> rules_;
};

// Lists the command-line options that would select this workload, one for each name that it has,
// such as "--container web" and "--namespace shop".
std::vector<std::string> selectors_of(const Identity& identity);

}  // namespace lockblame::cgroup
