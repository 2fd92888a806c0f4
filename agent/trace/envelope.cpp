#include "agent/trace/envelope.h"

#include <sys/utsname.h>

#include <random>

#include <fmt/format.h>

#include "output/event/message.h"

namespace lockblame::agent {

Envelope::Envelope(const std::string& host_name) {
  std::random_device random;
  run_id_ = fmt::format("{:08x}{:08x}", random(), random());
  utsname system{};
  uname(&system);
  host_name_ = host_name.empty() ? system.nodename : host_name;
  kernel_ = system.release;
}

Envelope::Stamp Envelope::now() const {
  return {time_now(), std::chrono::steady_clock::now() - start_};
}

event::Event Envelope::wrap(event::Body body, Stamp stamp, bool warning) const {
  std::string message = event::describe(body);
  return {.timestamp = stamp.time,
          .warning = warning,
          .run_id = run_id_,
          .host_name = host_name_,
          .kernel = kernel_,
          .message = std::move(message),
          .body = std::move(body),
          .uptime = stamp.uptime};
}

event::Time time_now() {
  return std::chrono::floor<event::Time::duration>(std::chrono::system_clock::now());
}

}  // namespace lockblame::agent
