#include "output/event/event.h"

#include <algorithm>

namespace lockblame::event {

Wait& Wait::operator+=(const Wait& other) {
  if (other.count > 0) {
    min = count > 0 ? std::min(min, other.min) : other.min;
    max = std::max(max, other.max);
  }
  count += other.count;
  total += other.total;
  for (std::size_t i = 0; i < over.size(); ++i) over[i] += other.over[i];
  return *this;
}

}  // namespace lockblame::event
