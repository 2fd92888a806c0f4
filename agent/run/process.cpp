#include "agent/run/process.h"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

namespace lockblame::agent {

int take_over_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
  return descriptor;
}

void occupy_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Opened read-only, so that a write still fails, as it did while the stream was closed.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

ServiceManager::ServiceManager() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  address_ = variable("NOTIFY_SOCKET");
  if (address_.empty()) return;
  if (address_.front() == '@') address_.front() = '\0';
  socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const std::string watched = variable("WATCHDOG_PID");
  if (!watched.empty() && watched != std::to_string(getpid())) return;
  period_ =
      std::chrono::microseconds(std::strtoll(variable("WATCHDOG_USEC").c_str(), nullptr, 10) / 3);
  if (period_.count() > 0) due_ = Instant::min();
}

ServiceManager::~ServiceManager() {
  if (socket_ >= 0) close(socket_);
}

bool ServiceManager::tell(std::string_view state) {
  if (socket_ < 0) return true;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t size =
      offsetof(sockaddr_un, sun_path) + address_.copy(address.sun_path, sizeof address.sun_path);
  return sendto(socket_, state.data(), state.size(), MSG_NOSIGNAL,
                reinterpret_cast<sockaddr*>(&address), size) >= 0 ||
         errno != EAGAIN;
}

ServiceManager::Instant ServiceManager::alive(Instant now) {
  if (is_ready_untold_) ready();
  if (now >= due_) due_ = now + (tell("WATCHDOG=1") ? period_ : period_ / 10);
  return due_;
}

}  // namespace lockblame::agent
