#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "output/sink/sink.h"

namespace lockblame::sink {

// Every sink of a run. Each numbers the events that it is offered, from 1.
class Sinks {
 public:
  // Throws std::invalid_argument, naming the sink that cannot be opened.
  Sinks(boost::asio::io_context& loop, const std::vector<Spec>& specs, const Notify& notify);

  void publish(event::Event event);
  void reopen();

  // The sums, and whether all are closed.
  [[nodiscard]] Tally tally() const;

  // The names of those that take no events just now.
  [[nodiscard]] std::vector<std::string> failing() const;

  // Tells the operator what each sink has dropped or still holds.
  void report_losses() const;

 private:
  struct Outlet {
    Spec spec;
    Notify notify;
    std::unique_ptr<Sink> sink;
    std::uint64_t seq = 0;
    std::chrono::steady_clock::time_point quiet_until;

    void offer(event::Event& event);
  };

  std::vector<Outlet> outlets_;
};

}  // namespace lockblame::sink
