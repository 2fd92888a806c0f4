#include "agent/metrics/server.h"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>

namespace lockblame::agent {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using Error = boost::system::error_code;
using Pages = MetricsServer::Pages;
using Response = http::response<http::string_body>;

Response respond(http::status status, std::string body) {
  Response response(status, 11, std::move(body));
  response.set(http::field::content_type, "text/plain; version=0.0.4; charset=utf-8");
  if (status == http::status::method_not_allowed) response.set(http::field::allow, "GET, HEAD");
  response.keep_alive(false);
  response.prepare_payload();
  return response;
}

Response route(const Pages& pages, http::verb method, std::string_view target) {
  const auto path = target.substr(0, target.find('?'));
  if (method != http::verb::get && method != http::verb::head) {
    return respond(http::status::method_not_allowed, "use GET\n");
  }
  if (path == "/healthz") return respond(http::status::ok, "ok\n");
  if (path != "/readyz" && path != "/metrics") {
    return respond(http::status::not_found, "there are /metrics, /healthz and /readyz\n");
  }
  if (!pages.ready()) return respond(http::status::service_unavailable, "not tracing\n");
  return respond(http::status::ok, path == "/readyz" ? "ok\n" : pages.metrics());
}

}  // namespace

// Handles one request and its answer. The pending read or write is what keeps this object alive.
class ScrapeConnection : public std::enable_shared_from_this<ScrapeConnection> {
 public:
  ScrapeConnection(Tcp::socket socket, std::weak_ptr<const Pages> pages)
      : socket_(std::move(socket)),
        deadline_(socket_.get_executor(), MetricsServer::kTimeLimit),
        pages_(std::move(pages)) {}

  void start() {
    deadline_.async_wait([weak = weak_from_this()](Error) {
      if (const auto self = weak.lock()) self->close();
    });
    request_.header_limit(MetricsServer::kMostHeaderBytes);
    http::async_read_header(
        socket_, buffer_, request_,
        [self = shared_from_this()](Error error, auto) { self->answer(error); });
  }

  void close() {
    Error ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  void answer(Error error) {
    const auto pages = pages_.lock();
    if (!pages) return;
    const auto& request = request_.get();
    response_ = error ? respond(http::status::bad_request, error.message() + "\n")
                      : route(*pages, request.method(), request.target());
    if (request.method() == http::verb::head) response_.body().clear();
    http::async_write(socket_, response_, [self = shared_from_this()](Error, auto) {});
  }

  Tcp::socket socket_;
  asio::steady_timer deadline_;
  std::weak_ptr<const Pages> pages_;
  boost::beast::flat_buffer buffer_{2 * MetricsServer::kMostHeaderBytes};
  http::request_parser<http::empty_body> request_;
  Response response_;
};

class MetricsServer::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(asio::io_context& loop, const Tcp::endpoint& endpoint, Pages pages)
      : acceptor_(loop, endpoint),
        pause_(loop),
        pages_(std::make_shared<const Pages>(std::move(pages))) {}

  void accept() {
    acceptor_.async_accept([weak = weak_from_this()](Error error, Tcp::socket socket) {
      const auto self = weak.lock();
      if (self && !error) self->serve(std::move(socket));
      if (self) self->accept_after_pause();
    });
  }

  [[nodiscard]] std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

 private:
  // When there are too many clients, the oldest connection is closed, so that idle connections
  // cannot lock out a health check.
  void serve(Tcp::socket socket) {
    std::erase_if(clients_, [](const auto& client) { return client.expired(); });
    if (clients_.size() >= kMostClients) {
      clients_.front().lock()->close();
      clients_.pop_front();
    }
    const auto client = std::make_shared<ScrapeConnection>(std::move(socket), pages_);
    clients_.push_back(client);
    client->start();
  }

  // The pause between connections limits how much of the main loop's time clients can take.
  void accept_after_pause() {
    pause_.expires_after(std::chrono::milliseconds(10));
    pause_.async_wait([weak = weak_from_this()](Error) {
      if (const auto self = weak.lock()) self->accept();
    });
  }

  Tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  std::shared_ptr<const Pages> pages_;
  std::deque<std::weak_ptr<ScrapeConnection>> clients_;
};

MetricsServer::MetricsServer(asio::io_context& loop, const ListenAddress& endpoint, Pages pages) {
  try {
    const Tcp::endpoint where(asio::ip::make_address(endpoint.address), endpoint.port);
    listener_ = std::make_shared<Listener>(loop, where, std::move(pages));
  } catch (const boost::system::system_error& error) {
    const std::string cause = fmt::format("cannot serve metrics on {}:{}: {}", endpoint.address,
                                          endpoint.port, error.code().message());
    // A busy port or a missing address may be fine on a later try, so that is thrown as a runtime
    // failure. A lack of privilege will not go away, so it is thrown as std::invalid_argument,
    // which main() treats as bad configuration.
    if (error.code().value() == EACCES) throw std::invalid_argument(cause);
    throw std::runtime_error(cause);
  }
  listener_->accept();
}

MetricsServer::~MetricsServer() = default;

std::uint16_t MetricsServer::port() const {
  return listener_->port();
}

}  // namespace lockblame::agent
