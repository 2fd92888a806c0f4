#include "output/sink/sinks.h"

#include <fmt/format.h>

#include <stdexcept>
#include <system_error>

#include "output/event/json.h"
#include "output/event/text.h"
#include "output/sink/places.h"

namespace lockblame::sink {
namespace {

std::unique_ptr<Sink> open(boost::asio::io_context& loop, const Spec& spec, const Notify& notify) {
  try {
    switch (spec.kind) {
      case Spec::Kind::kFile:
        return open_file(spec, notify);
      case Spec::Kind::kJournald:
        return open_journald(spec, notify);
      case Spec::Kind::kUnixListen:
        return open_unix_listen(loop, spec, notify);
      case Spec::Kind::kUnixConnect:
        return open_unix_connect(loop, spec, notify);
      case Spec::Kind::kOtlp:
        return open_otlp(spec, notify);
      case Spec::Kind::kKubernetes:
        return open_kubernetes(spec, notify);
      case Spec::Kind::kStdout:
        break;
    }
    return open_stdout(spec, notify);
  } catch (const std::runtime_error& error) {
    // Choose the exception by whether a restart could help. A full disk, or a socket that the
    // previous agent still has open, may be gone by the next start. A lack of permission will not
    // be, so it is thrown as std::invalid_argument, like a mistake in the settings.
    const auto* failure = dynamic_cast<const std::system_error*>(&error);
    const std::string cause = name_of(spec) + ": " + error.what();
    if (failure != nullptr && failure->code() == std::errc::permission_denied)
      throw std::invalid_argument(cause);
    throw std::runtime_error(cause);
  }
}

}  // namespace

Sinks::Sinks(boost::asio::io_context& loop, const std::vector<Spec>& specs, const Notify& notify) {
  check_places(specs);
  for (const auto& spec : specs) {
    const Notify named = [notify, name = name_of(spec)](const std::string& text) {
      notify(name + ": " + text);
    };
    outlets_.push_back({spec, named, open(loop, spec, named)});
  }
}

void Sinks::Outlet::offer(event::Event& event) {
  if (!spec.types.empty() && !spec.types.contains(word(type_of(event.body)))) return;
  event.seq = ++seq;
  const auto before = sink->tally();
  sink->write(event);
  // Warn if this write dropped an event because the buffer was full. A sink that has closed for
  // good drops events too, but for another reason, so do not warn then.
  const auto after = sink->tally();
  const auto now = std::chrono::steady_clock::now();
  if (after.closed || after.dropped == before.dropped || now < quiet_until) return;
  quiet_until = now + std::chrono::minutes(10);
  notify("the buffer is full, so events are being dropped");
}

void Sinks::publish(event::Event event) {
  for (auto& outlet : outlets_) outlet.offer(event);
}

void Sinks::reopen() {
  for (const auto& outlet : outlets_) outlet.sink->reopen();
}

Tally Sinks::tally() const {
  Tally sum{.closed = true};
  for (const auto& outlet : outlets_) {
    const auto tally = outlet.sink->tally();
    sum = {sum.queued + tally.queued, sum.dropped + tally.dropped, sum.closed && tally.closed};
  }
  return sum;
}

std::vector<std::string> Sinks::failing() const {
  std::vector<std::string> names;
  for (const auto& outlet : outlets_) {
    if (outlet.sink->tally().is_failing) names.push_back(event::as_text(name_of(outlet.spec)));
  }
  return names;
}

void Sinks::report_losses() const {
  for (const auto& outlet : outlets_) {
    const auto tally = outlet.sink->tally();
    const auto lost = tally.queued + tally.dropped;
    if (lost > 0 && !tally.closed) outlet.notify(fmt::format("events not delivered: {}", lost));
  }
}

}  // namespace lockblame::sink
