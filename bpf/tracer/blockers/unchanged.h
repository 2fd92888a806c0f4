#pragma once

#include <map>

#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Remembers one value for each object, to tell for how long that value has stayed the same.
class Unchanged {
 public:
  struct UnchangedSince {
    Instant since;                            // when this value was first seen
    std::optional<Instant> other_value_seen;  // when the object was last seen with another value
    std::uint64_t first_count = 0;            // the `count` that was passed to note() at `since`
  };

  UnchangedSince note(std::uint64_t object, std::uint64_t value, Instant now,
                      std::uint64_t count = 0) {
    if (now - tidied_ > kMemory) {
      std::erase_if(entries_, [&](const auto& each) { return now - each.second.seen > kMemory; });
      tidied_ = now;
    }
    LastValue& entry =
        entries_.try_emplace(object, LastValue{value, {now, {}, count}}).first->second;
    if (entry.value != value) entry = {value, {now, entry.seen, count}};
    entry.seen = now;
    return entry.span;
  }

 private:
  static constexpr Nanos kMemory = std::chrono::seconds(30);

  struct LastValue {
    std::uint64_t value = 0;
    UnchangedSince span;
    Instant seen;
  };

  std::map<std::uint64_t, LastValue> entries_;
  Instant tidied_;
};

}  // namespace lockblame::bpf
