#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/options/run_options.h"

namespace boost::asio {
class io_context;
}

namespace lockblame::agent {

// Serves /metrics, /healthz and /readyz on the agent's main loop. Any answer therefore proves that
// the loop is not stuck.
class MetricsServer {
 public:
  struct Pages {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
  };

  static constexpr std::size_t kMostClients = 16;
  static constexpr std::size_t kMostHeaderBytes = 8192;
  static constexpr std::chrono::seconds kTimeLimit{10};  // for a request and its answer

  // Throws std::invalid_argument if it cannot listen.
  MetricsServer(boost::asio::io_context& loop, const ListenAddress& endpoint, Pages pages);
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  ~MetricsServer();

  [[nodiscard]] std::uint16_t port() const;

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace lockblame::agent
