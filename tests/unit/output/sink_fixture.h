#pragma once

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <csignal>
#include <fstream>
#include <mutex>
#include <numeric>
#include <sstream>

#include "output/event/json.h"
#include "output/sink/sinks.h"

namespace lockblame::sink {

using Numbers = std::vector<std::uint64_t>;

inline Numbers from_to(std::uint64_t first, std::uint64_t last) {
  Numbers numbers(last - first + 1);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

inline event::Event status_event(std::uint64_t seq = 0) {
  return {.seq = seq,
          .message = std::string(200, 'm'),
          .body = event::Status{.phase = event::Phase::kRunning}};
}

// The `seq` of each line. Every line must be one whole status_event().
inline Numbers numbers_in(const std::string& text) {
  Numbers numbers;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    numbers.push_back(std::stoull(line.substr(line.find("\"seq\":") + 6)));
    EXPECT_EQ(line, event::to_json(status_event(numbers.back())));
  }
  return numbers;
}

// The other end of a sink's socket or pipe, from which a test reads. It never blocks.
class Peer {
 public:
  explicit Peer(int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0))
      : descriptor_(descriptor) {}
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { close(); }

  void connect(const std::string& path) { ASSERT_EQ(with_address(::connect, path), 0); }
  void take_name(const std::string& name) { ASSERT_EQ(with_address(::bind, name), 0); }
  void listen(const std::string& path) {
    ASSERT_EQ(with_address(::bind, path), 0);
    ASSERT_EQ(::listen(descriptor_, 8), 0);
  }
  [[nodiscard]] int accept() const { return accept4(descriptor_, nullptr, nullptr, SOCK_NONBLOCK); }
  void stop_sending() const { shutdown(descriptor_, SHUT_WR); }
  void close() { ::close(std::exchange(descriptor_, -1)); }

  // All that has arrived so far.
  const std::string& text() {
    char block[65536];
    ssize_t count = 0;
    while ((count = read(descriptor_, block, sizeof block)) > 0) text_.append(block, count);
    ended = count == 0;
    return text_;
  }

  bool ended = false;

 private:
  int with_address(auto call, const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return call(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof address);
  }

  int descriptor_;
  std::string text_;
};

// Runs each test in a new temporary folder, so that tests can use short relative paths.
class SinkTest : public testing::Test {
 protected:
  void SetUp() override {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    sinks_.reset();
    std::filesystem::current_path(previous_folder_);
    std::filesystem::remove_all(folder_);
  }

  void open(std::string_view specs) {
    sinks_.emplace(loop_, parse_specs(specs), [notices = notices_](const std::string& text) {
      const std::scoped_lock lock(notices->mutex);
      notices->text += text + "\n";
    });
  }

  void publish(int count) {
    while (count-- > 0) sinks_->publish(status_event());
  }

  // Runs the event loop until the condition holds. Returns false if that takes over a minute.
  [[nodiscard]] bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      loop_.restart();
      if (loop_.poll() == 0) usleep(1000);
    }
    return true;
  }

  [[nodiscard]] bool drains() {
    return eventually([&] { return sinks_->tally().queued == 0; });
  }

  [[nodiscard]] bool drains_into(Peer& peer) {
    return eventually([&] {
      const bool drained = sinks_->tally().queued == 0;
      peer.text();
      return drained;
    });
  }

  [[nodiscard]] bool is_told(std::string_view part) {
    return eventually([&] {
      const std::scoped_lock lock(notices_->mutex);
      return notices_->text.find(part) != std::string::npos;
    });
  }

  static std::string contents(const std::string& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }

  boost::asio::io_context loop_;
  std::optional<Sinks> sinks_;

 private:
  struct Notices {
    std::mutex mutex;
    std::string text;
  };

  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
  std::filesystem::path previous_folder_ = std::filesystem::current_path();
  std::string folder_ = testing::TempDir() + "sink-XXXXXX";
};

}  // namespace lockblame::sink
