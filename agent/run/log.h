#pragma once

#include <memory>

#include "output/sink/background_writer.h"

namespace lockblame::agent {

// Writes messages for the operator to standard error. Standard error can block, on a full pipe or a
// hung journald. So the messages are written by a background thread.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  // Waits briefly for the queued messages to be written.
  ~Log();

  [[nodiscard]] sink::Notify notifier() const;

 private:
  std::shared_ptr<sink::BackgroundWriter> writer_;
};

}  // namespace lockblame::agent
