// Keeps the last minute of a listening socket's events, to replay to new readers. Only a reader
// that asks gets the replay, because a log shipper that reconnects would store the events twice. A
// reader asks by giving its own socket a special name, which the agent sees as soon as it accepts
// the connection.
#pragma once

#include <chrono>
#include <deque>
#include <string_view>

#include "output/sink/backlog.h"

namespace lockblame::sink {

// To ask for the replay, a reader binds its socket to an abstract name with this prefix.
inline constexpr std::string_view kAsksForHistory{"\0lockblame-history", 18};

class History {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  explicit History(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  void add(Record record, Instant now) {
    bytes_ += record->size();
    records_.emplace_back(now, std::move(record));
    forget(now);
  }

  void replay(Backlog& into, Instant now) {
    forget(now);
    for (const auto& [time, record] : records_) std::ignore = into.push(record);
  }

 private:
  void forget(Instant now) {
    while (!records_.empty() &&
           (bytes_ > most_bytes_ || now - records_.front().first > std::chrono::minutes(1))) {
      bytes_ -= records_.front().second->size();
      records_.pop_front();
    }
  }

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::deque<std::pair<Instant, Record>> records_;
};

}  // namespace lockblame::sink
