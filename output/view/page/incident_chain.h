// The picture of an incident: a row of boxes that leads from the waiter to the root cause.
#pragma once

#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

struct ChainBox {
  // The box's CSS class: waiter, awaited, victim, culprit, suspect or kernel.
  std::string kind;
  std::string role;  // the heading of the box, such as "root cause"
  std::string name;
  std::string detail;  // such as "waiting for a FUSE server"; it may be empty
};

// The boxes come only from the fields of this one incident, so a chain never mixes workloads from
// different hosts or times.
std::vector<ChainBox> chain_of(const event::Incident& incident);

}  // namespace lockblame::view
