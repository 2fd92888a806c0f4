#include "agent/run/loop.h"

#include <sys/signalfd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>

#include "agent/metrics/registry.h"
#include "agent/metrics/server.h"
#include "agent/run/log.h"
#include "agent/run/process.h"
#include "agent/trace/reserves.h"
#include "agent/trace/session.h"
#include "output/sink/sinks.h"

namespace lockblame::agent {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kFlushTime = 2s;

class Agent {
 public:
  explicit Agent(const RunOptions& options)
      : signals_(loop_, take_over_signals()), sinks_(loop_, options.outputs, log_.notifier()) {
    if (options.metrics) serve_metrics(*options.metrics, options.metrics_max_series);
    session_.emplace(options.trace, listener());
    if (options.duration) end_ = Clock::now() + *options.duration;
  }

  void run() {
    service_.ready();
    try {
      trace();
    } catch (const std::exception&) {
      flush();  // deliver the events from before the failure
      throw;
    }
    flush();
  }

 private:
  void trace() {
    await_signal();
    tick();
    while (tracing_) loop_.run_one();
    service_.stopping();
    session_->finish();
  }

  void serve_metrics(const ListenAddress& endpoint, std::size_t max_series) {
    registry_.emplace(max_series, [this](auto cgroup) { return session_->has_cgroup(cgroup); });
    const auto page = [this] {
      auto lost = session_->losses();
      lost.events = sinks_.tally().dropped;
      return registry_->render({lost, session_->probe_cost(), session_->ongoing_stalls(),
                                session_->stall_ages(), session_->ongoing_incidents()},
                               Clock::now());
    };
    server_.emplace(loop_, endpoint, MetricsServer::Pages{page, [this] { return tracing_; }});
  }

  Session::SessionListener listener() {
    Session::SessionListener listener;
    listener.on_event = [this](const event::Event& event) {
      sinks_.publish(event);
      if (registry_) registry_->count(event, Clock::now());
    };
    if (registry_) {
      listener.on_row = [this](const auto& row, std::uint64_t workload) {
        registry_->count(row, workload, Clock::now());
      };
      listener.on_pressure = [this](const auto& each) { registry_->count(each, Clock::now()); };
    }
    listener.lost_events = [this] { return sinks_.tally().dropped; };
    listener.failing_sinks = [this] { return sinks_.failing(); };
    return listener;
  }

  // Polls the trace, and schedules the next poll. systemd's watchdog is notified from here too, so
  // that systemd notices if the polling stops.
  void tick() {
    const bool nobody_listens = sinks_.tally().closed && !server_;
    if (Clock::now() >= end_ || nobody_listens) tracing_ = false;
    if (!tracing_) return;
    timer_.expires_at(std::min({session_->poll(), service_.alive(Clock::now()), end_}));
    timer_.async_wait([this](auto error) {
      if (!error) tick();
    });
  }

  void await_signal() {
    signals_.async_read_some(asio::buffer(&signal_, sizeof signal_), [this](auto error, auto) {
      if (error || signal_.ssi_signo != SIGHUP) {
        tracing_ = false;
        return;
      }
      sinks_.reopen();
      await_signal();
    });
  }

  void flush() {
    tracing_ = false;
    const auto deadline = Clock::now() + kFlushTime;
    const auto busy = asio::make_work_guard(loop_);
    loop_.restart();
    while (sinks_.tally().queued > 0 && Clock::now() < deadline) loop_.run_for(5ms);
    sinks_.report_losses();
  }

  asio::io_context loop_{1};
  // Must be declared before any member that starts a thread, so that all threads block the signals.
  asio::posix::stream_descriptor signals_;
  signalfd_siginfo signal_{};
  asio::steady_timer timer_{loop_};
  Clock::time_point end_ = Clock::time_point::max();
  bool tracing_ = true;
  ServiceManager service_;
  Log log_;
  sink::Sinks sinks_;
  std::optional<Registry> registry_;
  std::optional<MetricsServer> server_;
  std::optional<Session> session_;
};

}  // namespace

void trace_until_stopped(const RunOptions& options) {
  keep_to_one_heap();
  spare_descriptors();
  occupy_closed_standard_streams();
  Agent(options).run();
}

}  // namespace lockblame::agent
