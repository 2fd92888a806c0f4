#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "output/sink/sink.h"

namespace lockblame::sink {

// Somewhere to write records where a write may block, such as a file or an HTTP server. A
// BackgroundWriter calls it from a separate thread.
class Destination {
 public:
  // Thrown when no later write can succeed.
  struct Closed : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  // Thrown by a destination that knows how long to wait before the next try.
  struct Busy : std::runtime_error {
    Busy(const std::string& why, std::chrono::milliseconds time)
        : runtime_error(why), pause(time) {}
    std::chrono::milliseconds pause;
  };

  // Records are joined into batches of up to `bytes`. The writer waits up to `patience` for a batch
  // to fill.
  struct Batching {
    std::size_t bytes = 0;
    std::chrono::milliseconds patience{};
  };

  // The result of write(): how many of the records were refused and must not be sent again, and
  // what to tell the operator if there were any.
  struct Refusal {
    static constexpr std::size_t kAll = SIZE_MAX;
    std::size_t count = 0;
    std::string reason;
  };

  virtual ~Destination() = default;
  [[nodiscard]] virtual Batching batching() const { return {}; }
  // May block for ever. After a std::runtime_error the records are all tried again.
  virtual Refusal write(const std::string& records) = 0;
  virtual void reopen() {}
};

// Writes records to a destination on a thread of its own, from a queue of at most `limit` bytes.
class BackgroundWriter {
 public:
  BackgroundWriter(std::unique_ptr<Destination> destination, std::size_t limit, Notify notify);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  // Discards the backlog. If the thread is inside a call to the destination, which may never
  // return, it is detached and not joined.
  ~BackgroundWriter();

  void offer(std::string record, bool is_incident = false);
  void reopen();
  [[nodiscard]] Tally tally() const;

 private:
  class Worker;
  std::shared_ptr<Worker> worker_;
  std::thread thread_;
};

// Makes a sink that turns each event into a record with `encode`, and writes it to `destination` in
// the background. An event is skipped if `encode` returns an empty string.
std::unique_ptr<Sink> background_sink(std::unique_ptr<Destination> destination, const Spec& spec,
                                      Notify notify,
                                      std::function<std::string(const event::Event&)> encode);

}  // namespace lockblame::sink
