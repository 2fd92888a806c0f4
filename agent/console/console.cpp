#include "agent/console/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "output/event/text.h"

namespace lockblame::agent {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

view::Terminal output_terminal() {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  std::size_t width = window.ws_col;
  const std::string_view columns = variable("COLUMNS");
  std::from_chars(columns.begin(), columns.end(), width);
  return {.width = width == 0 ? view::kAnyWidth : width,
          .colour = isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() &&
                    variable("TERM") != "dumb"};
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return;
  }
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void remark(std::string_view text) {
  std::fputs(("lockblame: " + event::as_text(text) + "\n").c_str(), stderr);
}

}  // namespace lockblame::agent
