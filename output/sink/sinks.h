#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "output/sink/sink.h"

namespace lockblame::sink {

// All the sinks of a run. Events are numbered in `seq` from 1 for each sink separately, and only
// the types that the sink takes are counted.
class Sinks {
 public:
  // Throws if a sink cannot be opened, and names that sink. The error is std::invalid_argument for
  // a mistake in the settings or a lack of permission, and std::runtime_error if a later try may
  // work.
  Sinks(boost::asio::io_context& loop, const std::vector<Spec>& specs, const Notify& notify);

  void publish(event::Event event);
  void reopen();

  // The counts of all sinks added up. `closed` is true only if every sink is closed.
  [[nodiscard]] Tally tally() const;

  // The names of the sinks that cannot deliver events at the moment.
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
