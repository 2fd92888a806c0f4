#pragma once

#include <memory>

#include "output/sink/background_writer.h"

namespace lockblame::agent {

// Lines for the operator. Standard error can be a full pipe or a hung journald like any sink, so
// it too is written from a thread.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  // Gives the last lines a moment to get out.
  ~Log();

  [[nodiscard]] sink::Notify notifier() const;

 private:
  std::shared_ptr<sink::BackgroundWriter> writer_;
};

}  // namespace lockblame::agent
