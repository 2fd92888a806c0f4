#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "output/sink/backoff.h"
#include "output/sink/connection.h"
#include "output/sink/lines.h"

namespace lockblame::sink {
namespace {

using Clock = std::chrono::steady_clock;

class UnixConnect : public Sink {
 public:
  UnixConnect(boost::asio::io_context& loop, const Spec& spec, Notify notify)
      : path_(spec.path),
        notify_(std::move(notify)),
        backlog_(std::make_shared<Backlog>(spec.buffer_bytes)),
        timer_(loop) {
    connect_after(Clock::duration::zero());
  }

  void write(const event::Event& event) override {
    if (!backlog_->push(std::make_shared<const std::string>(json_line(event)), event.is_incident()))
      ++dropped_;
    if (connection_) connection_->flush();
  }

  [[nodiscard]] Tally tally() const override {
    return {backlog_->size(), dropped_, false, failing_};
  }

 private:
  void connect_after(Clock::duration pause) {
    timer_.expires_after(pause);
    timer_.async_wait([this, alive = std::weak_ptr(backlog_)](auto) {
      if (!alive.expired()) connect();
    });
  }

  void connect() {
    Socket socket(timer_.get_executor());
    if (const auto error = connect_at_once(socket, path_)) {
      if (!std::exchange(failing_, true)) {
        notify_("cannot connect: " + error.message() + "; will keep trying");
      }
      return connect_after(backoff_.next());
    }
    if (std::exchange(failing_, false)) notify_("connected");
    connection_ = std::make_shared<Connection>(std::move(socket), backlog_);
    connection_->start([this, since = Clock::now()] { hung_up(Clock::now() - since); });
  }

  void hung_up(Clock::duration lasted) {
    connection_.reset();
    if (lasted > Backoff::kLongest) backoff_.reset();
    connect_after(backoff_.next());
  }

  std::string path_;
  Notify notify_;
  std::shared_ptr<Backlog> backlog_;
  std::shared_ptr<Connection> connection_;
  boost::asio::steady_timer timer_;
  Backoff backoff_;
  std::uint64_t dropped_ = 0;
  bool failing_ = false;
};

}  // namespace

std::unique_ptr<Sink> open_unix_connect(boost::asio::io_context& loop, const Spec& spec,
                                        Notify notify) {
  return std::make_unique<UnixConnect>(loop, spec, std::move(notify));
}

}  // namespace lockblame::sink
