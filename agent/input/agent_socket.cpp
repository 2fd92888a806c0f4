#include "agent/input/agent_socket.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <random>
#include <utility>

#include "output/sink/history.h"

namespace lockblame::agent {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kRetryGap{500};
constexpr int kMostReads = 64;  // per pump(), so that a flood of events cannot delay key presses

// The agent replays its recent events to a client whose socket is bound to a name that starts with
// kAsksForHistory. An error is ignored, since new events arrive even without the replay.
void ask_for_history(int socket) {
  const std::string name = fmt::format("{}-{:x}", sink::kAsksForHistory, std::random_device()());
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t size =
      offsetof(sockaddr_un, sun_path) + name.copy(address.sun_path, name.size());
  std::ignore = bind(socket, reinterpret_cast<sockaddr*>(&address), size);
}

}  // namespace

AgentSocket::AgentSocket(std::string path, EventReceiver receiver)
    : path_(std::move(path)), receiver_(std::move(receiver)) {}

std::error_code AgentSocket::connect() {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path_.copy(address.sun_path, sizeof address.sun_path - 1) < path_.size()) {
    return std::make_error_code(std::errc::filename_too_long);
  }
  lines_.emplace(path_, receiver_);
  descriptor_ = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  ask_for_history(descriptor_);
  if (::connect(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return {};
  const std::error_code error(errno, std::generic_category());
  disconnect();
  return error;
}

void AgentSocket::pump() {
  if (!connected() && Clock::now() >= retry_ && connect()) return;
  std::array<char, 65536> buffer;
  for (int reads = 0; connected() && reads < kMostReads; ++reads) {
    const ssize_t size = read(descriptor_, buffer.data(), buffer.size());
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) return disconnect();
    lines_->feed({buffer.data(), static_cast<std::size_t>(size)});
  }
}

void AgentSocket::disconnect() {
  if (connected()) close(std::exchange(descriptor_, -1));
  retry_ = Clock::now() + kRetryGap;
}

}  // namespace lockblame::agent
