#include "agent/input/child.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <stdexcept>

namespace lockblame::agent {
namespace {

// Returns 0 on success, and otherwise an errno value.
int spawn(pid_t& pid, char* const* arguments) {
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

Child::Child(std::vector<std::string> command) : name_(command.front()) {
  // If our parent left SIGCHLD ignored, the kernel would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  if (const int error = spawn(pid_, arguments.data())) {
    throw std::invalid_argument(fmt::format("cannot run {}: {}", name_, std::strerror(error)));
  }
}

Child::~Child() {
  if (!ended()) kill(pid_, SIGTERM);
}

bool Child::ended() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_.has_value();
}

std::optional<std::string> Child::failure() const {
  if (status_.value_or(0) == 0) return std::nullopt;
  if (WIFSIGNALED(*status_))
    return fmt::format("{} ended: {}", name_, strsignal(WTERMSIG(*status_)));
  return fmt::format("{} exited with status {}", name_, WEXITSTATUS(*status_));
}

}  // namespace lockblame::agent
