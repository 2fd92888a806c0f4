#include "agent/commands/identify.h"

#include <fmt/core.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "agent/options/tables.h"
#include "agent/pipeline/workload.h"
#include "cgroup/mount.h"
#include "cgroup/namer.h"
#include "cgroup/tree/scan.h"
#include "output/event/json.h"

namespace lockblame::agent {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxPathBytes = 4096;
// How long names read from container runtimes' files are cached. Input may come from a pipe for
// hours, while containers come and go.
constexpr auto kTrustFilesFor = std::chrono::seconds(1);

// Accepts a bare path or a line of /proc/PID/cgroup, and returns the path. Such a line has the form
// "NUMBER:CONTROLLERS:PATH", with " (deleted)" at its end if the cgroup is gone.
std::string_view path_in(std::string_view text) {
  const std::size_t number = text.find_first_not_of("0123456789");
  const std::size_t path = text.find(":/");
  if (number == 0 || path == std::string_view::npos || text[number] != ':') return text;
  constexpr std::string_view kGone = " (deleted)";
  if (text.ends_with(kGone)) text.remove_suffix(kGone.size());
  return text.substr(path + 1);
}

std::string_view trimmed(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kBlanks = " \t";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(kBlanks)));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

class Identifier {
 public:
  explicit Identifier(const TraceOptions& options)
      : sources_{options.host_root, options.runtime_roots, options.labels},
        mount_(cgroup::find_mount(options.host_root)) {
    cgroup::check(sources_);
  }

  // `where` tells an error message where the text came from, as in "line 3 of standard input".
  void print(std::string_view text, const std::string& where) {
    if (text.empty()) throw std::invalid_argument(where + " is empty; the root cgroup is /");
    if (text.find('\0') != std::string_view::npos) {
      throw std::invalid_argument(where + " has a NUL byte; give one path a line, in UTF-8");
    }
    if (text.size() > kMaxPathBytes) {
      throw std::invalid_argument(fmt::format("{} is over {} bytes", where, kMaxPathBytes));
    }
    const std::string path = cgroup::tree_path(mount_, path_in(text));
    cgroup::Identity identity = namer().name(path).identity;
    if (!cgroup::leaves_tree(path)) identity.id = cgroup::id_at(mount_, path).value_or(0);
    if (!(std::cout << event::to_json(to_workload(identity)) << '\n' << std::flush)) {
      throw std::runtime_error("cannot write to standard output");
    }
  }

 private:
  cgroup::Namer& namer() {
    if (Clock::now() >= namer_expiry_) {
      namer_.emplace(sources_);
      namer_expiry_ = Clock::now() + kTrustFilesFor;
    }
    return *namer_;
  }

  cgroup::Sources sources_;
  std::filesystem::path mount_;
  std::optional<cgroup::Namer> namer_;
  Clock::time_point namer_expiry_;
};

// Stops early in a line that is too long, so that endless input is refused at once.
std::string read_line() {
  std::string line;
  char next = 0;
  while (line.size() <= kMaxPathBytes && std::cin.get(next) && next != '\n' && next != '\r') {
    line += next;
  }
  if (next == '\r' && std::cin.peek() == '\n') std::cin.ignore();
  return line;
}

void identify_lines(Identifier& identifier) {
  for (std::size_t number = 1; std::cin.good(); ++number) {
    const std::string line = read_line();
    const std::string_view text = line.size() > kMaxPathBytes ? line : trimmed(line);
    if (!text.empty()) identifier.print(text, fmt::format("line {} of standard input", number));
  }
  if (std::ferror(stdin) != 0) throw std::invalid_argument("cannot read standard input");
}

int identify(const TraceOptions& options, const Operands& operands) {
  Identifier identifier(options);
  std::size_t count = 0;
  for (const auto* paths : {&operands.plain, &operands.after_dashes}) {
    for (const std::string& path : *paths) {
      ++count;
      path == "-" ? identify_lines(identifier)
                  : identifier.print(path, fmt::format("path {}", count));
    }
  }
  if (count == 0) identify_lines(identifier);
  return 0;
}

}  // namespace

Command identify_command() {
  const auto options = std::make_shared<TraceOptions>();
  return {.name = "identify",
          .summary = "Name the container, pod or service behind cgroup paths",
          .operands = "[PATH...]",
          .options = host_options(*options),
          .run = [options](const Operands& operands) { return identify(*options, operands); },
          .examples = {
              {"lockblame identify /system.slice/cron.service", "Whose cgroup is this?"},
              {"lockblame identify < /proc/1234/cgroup", "Which container is that process in?"}}};
}

}  // namespace lockblame::agent
