#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/input/plain_bytes.h"
#include "agent/input/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

std::string how_far(const std::string& name, const EventLines& lines, int descriptor) {
  std::string text =
      fmt::format("reading {}: {}", name, event::format_count(lines.events(), "event"));
  struct stat file{};
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0) return text;
  return fmt::format("{}, {}%", text, 100 * lseek(descriptor, 0, SEEK_CUR) / file.st_size);
}

}  // namespace

InputAccount read_file(const std::string& path, const EventReceiver& receiver) {
  const std::string name = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw std::invalid_argument(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  PlainBytes file{cgroup::Descriptor(descriptor)};
  EventLines lines(name, receiver);
  Progress progress;
  std::string failure;
  try {
    for (std::string_view bytes = file.next(); !bytes.empty(); bytes = file.next()) {
      lines.feed(bytes);
      if (progress.due()) progress.show(how_far(name, lines, descriptor));
    }
    failure = file.failure();
  } catch (const CompressedAfterText& error) {
    failure = error.what();
  }
  InputAccount account = lines.finish();
  if (!failure.empty()) {
    account.failure =
        fmt::format("cannot read {}{}: {}", account.events > 0 ? "all of " : "", name, failure);
  }
  return account;
}

}  // namespace lockblame::agent
