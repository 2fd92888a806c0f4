#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "output/sink/sink.h"

namespace lockblame::sink {

// A receiver that has no way to be written without the risk of blocking.
class Destination {
 public:
  // Thrown when no later write can succeed.
  struct Closed : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  virtual ~Destination() = default;
  // May block for ever. After a std::runtime_error the same record is tried again.
  virtual void write(const std::string& record) = 0;
  virtual void reopen() {}
};

// Feeds a destination from a bounded backlog, on a thread of its own.
class BackgroundWriter {
 public:
  BackgroundWriter(std::unique_ptr<Destination> destination, std::size_t limit, Notify notify);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  // Discards the backlog, and leaves a thread that is stuck behind.
  ~BackgroundWriter();

  void offer(std::string record);
  void reopen();
  [[nodiscard]] Tally tally() const;

 private:
  class Worker;
  std::shared_ptr<Worker> worker_;
  std::thread thread_;
};

// A sink that writes each event to the destination, as `encode` turns it into a record.
std::unique_ptr<Sink> background_sink(std::unique_ptr<Destination> destination, const Spec& spec,
                                      Notify notify,
                                      std::function<std::string(const event::Event&)> encode);

}  // namespace lockblame::sink
