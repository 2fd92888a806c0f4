#include "output/scratch/temporary_folder.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace lockblame::scratch {
namespace {

constexpr int kPatienceMs = 2000;

// Not even SIGKILL ends a task that waits for a frozen file system, and its process cannot exit
// until the wait is over. So a child process tries to make the file. The child first closes our
// files, so that it does not keep them open if it gets stuck.
bool making_a_file_hangs() {
  // SQLite puts its temporary files into the first of these folders that it can write to, so the
  // child tries them in the same order.
  const std::array<const char*, 4> folders{std::getenv("SQLITE_TMPDIR"), std::getenv("TMPDIR"),
                                           "/var/tmp", "/tmp"};
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], 0);
    closefrom(1);
    for (const char* folder : folders) {
      if (folder != nullptr && open(folder, O_TMPFILE | O_WRONLY, 0600) >= 0) break;
    }
    _exit(0);
  }
  close(ends[1]);
  pollfd exit_of_child{.fd = ends[0], .events = POLLIN};
  const bool hangs = poll(&exit_of_child, 1, kPatienceMs) != 1;
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, hangs ? WNOHANG : 0);
  return hangs;
}

}  // namespace

bool temporary_folder_hangs() {
  static const bool kHangs = making_a_file_hangs();
  return kHangs;
}

}  // namespace lockblame::scratch
