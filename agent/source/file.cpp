#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/source/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

[[noreturn]] void refuse(const std::string& name) {
  throw std::invalid_argument(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
}

std::string how_far(const EventLines& lines, int descriptor) {
  std::string text =
      fmt::format("reading {}: {}", lines.name(), event::format_count(lines.events(), "event"));
  struct stat file{};
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0) return text;
  return fmt::format("{}, {}%", text, 100 * lseek(descriptor, 0, SEEK_CUR) / file.st_size);
}

EventLines read_all(int descriptor, EventLines lines) {
  Progress progress;
  std::string buffer(128UL * 1024, '\0');
  while (const ssize_t size = read(descriptor, buffer.data(), buffer.size())) {
    if (size < 0) refuse(lines.name());
    lines.feed(std::string_view(buffer).substr(0, size));
    if (progress.due()) progress.show(how_far(lines, descriptor));
  }
  lines.finish();
  return lines;
}

}  // namespace

EventLines read_file(const std::string& path, const Receiver& receiver) {
  if (path == "-") return read_all(STDIN_FILENO, {"standard input", receiver});
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) refuse(path);
  return read_all(fileno(file.get()), {path, receiver});
}

}  // namespace lockblame::agent
