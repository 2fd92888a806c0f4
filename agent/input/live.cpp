#include "agent/input/live.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/console/progress.h"
#include "agent/console/stop_signals.h"
#include "agent/input/child.h"
#include "agent/trace/session.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kGlance = 50ms;  // how often to check whether the command has ended

}  // namespace

std::optional<std::string> trace_live(const TraceOptions& options,
                                      std::optional<std::chrono::nanoseconds> duration,
                                      const std::vector<std::string>& command,
                                      const OrderedReceiver& receiver) {
  StopSignals stop;
  Session session(options, {.on_event = [&](const event::Event& event) {
                    receiver(std::make_shared<const event::Event>(event));
                  }});
  const auto end = duration ? Clock::now() + *duration : Clock::time_point::max();
  std::optional<Child> child;
  if (!command.empty()) child.emplace(command);
  Progress progress;
  while (Clock::now() < end && !(child && child->ended())) {
    if (stop.received(std::min({session.poll(), end, Clock::now() + kGlance}) - Clock::now()))
      break;
    if (child || !progress.due()) continue;
    progress.show(fmt::format("tracing for {} s more; Ctrl-C reports now",
                              std::chrono::ceil<std::chrono::seconds>(end - Clock::now()).count()));
  }
  session.finish();
  return child ? child->failure() : std::nullopt;
}

}  // namespace lockblame::agent
