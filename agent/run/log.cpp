#include "agent/run/log.h"

#include <unistd.h>

#include "output/event/text.h"
#include "output/sink/lines.h"

namespace lockblame::agent {

using namespace std::chrono_literals;

Log::Log()
    : writer_(std::make_shared<sink::BackgroundWriter>(sink::inherited_stream(STDERR_FILENO),
                                                       64 * 1024, [](const std::string&) {})) {}

Log::~Log() {
  const auto deadline = std::chrono::steady_clock::now() + 300ms;
  while (writer_->tally().queued > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(2ms);
  }
}

sink::Notify Log::notifier() const {
  return [writer = writer_](const std::string& text) {
    writer->offer("lockblame: " + event::as_text(text) + "\n");
  };
}

}  // namespace lockblame::agent
