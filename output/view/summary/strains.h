#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

// How hard one workload was hit, whatever it waited for.
class Strain {
 public:
  static constexpr std::chrono::seconds kStretch{10};

  struct Stretch {
    event::Time start;
    event::Nanos waiting{};
  };

  void add(event::Time end, const event::Contention& row);
  void add(const event::Pressure& more);

  // The kStretch with the most waiting.
  [[nodiscard]] Stretch worst() const;

  // The sum of its pressure events. Its interval is that of those with the kernel's figures.
  std::unique_ptr<event::Pressure> pressure;

 private:
  struct Window {
    event::Time end;
    Stretch stretch;
  };

  std::vector<Window> heaviest_;  // in the order of their ends
};

using Strains = std::map<std::string, Strain>;

}  // namespace lockblame::view
