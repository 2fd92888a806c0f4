// Measures how the agent's CPU time and memory grow with ten times as many rows, and with ten times
// as many readers on its socket.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <list>

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "agent/pipeline/fold.h"
#include "output/sink/sink.h"
#include "tests/unit/agent/pipeline/samples.h"

namespace {

using namespace lockblame;
using namespace std::chrono_literals;

// Builds and folds the rows of 100 windows. In each window, `count` different samples arrive ten
// times, as if the agent had collected them from the probes that often.
void make_rows(std::size_t count) {
  const agent::Presenter presenter = agent::presenter_for({});
  agent::Window window({});
  for (int drain = 1; drain <= 1000; ++drain) {
    for (std::size_t i = 0; i < count; ++i) window.add(agent::sample(1 + i / 10, i % 10, 1, 5ms));
    if (drain % 10 != 0) continue;
    const auto rows = window.take();
    const auto present = [&](std::size_t i) { return presenter.row(rows[i], 10s); };
    agent::Fold fold(10ms);
    for (std::size_t i = 0; i < rows.size(); ++i) fold.add(i, present(i));
    fold.for_each_row(50, present, [](event::Row&&) {});
  }
}

void serve_readers(std::size_t count) {
  using Protocol = boost::asio::local::stream_protocol;
  boost::asio::io_context loop;
  const auto path = std::filesystem::temp_directory_path() / fmt::format("lockblame-{}", getpid());
  const auto sink = sink::open_unix_listen(
      loop, {.kind = sink::Spec::Kind::kUnixListen, .path = path, .readers = count},
      [](const auto&) {});
  std::list<Protocol::socket> readers;
  while (readers.size() < count) {
    readers.emplace_back(loop).connect(path.string());
    loop.poll();
  }
  const event::Event event{.message = std::string(800, 'x')};
  std::array<char, 4096> line{};
  for (int i = 0; i < 10'000; ++i) {
    sink->write(event);
    loop.poll();
    for (auto& reader : readers) reader.read_some(boost::asio::buffer(line));
  }
}

// Runs the job in a child process, so that each run's peak memory is measured separately.
void measure(const char* what, void (*job)(std::size_t), std::size_t count) {
  std::fflush(stdout);
  if (fork() == 0) {
    job(count);
    _exit(0);
  }
  int status = 0;
  rusage used{};
  wait3(&status, 0, &used);
  if (status != 0) throw std::runtime_error(fmt::format("the run with {} {} failed", count, what));
  const auto ms = [](timeval time) { return time.tv_sec * 1000 + time.tv_usec / 1000; };
  fmt::print("{:>5} {:<8}{:>6} ms of CPU{:>7} KiB\n", count, what,
             ms(used.ru_utime) + ms(used.ru_stime), used.ru_maxrss);
}

}  // namespace

int main() try {
  for (const std::size_t rows : {500, 5000}) measure("rows", make_rows, rows);
  for (const std::size_t readers : {4, 40}) measure("readers", serve_readers, readers);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
