#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <deque>
#include <list>
#include <string>
#include <vector>

namespace lockblame::samples {

// An HTTP server on loopback that runs in the test's own event loop. It answers each request with
// the next of the given replies, byte for byte. When those run out, it answers with the status 200.
class HttpServer {
 public:
  using Request = boost::beast::http::request<boost::beast::http::string_body>;

  HttpServer(boost::asio::io_context& loop, std::deque<std::string> replies)
      : acceptor_(loop, {boost::asio::ip::address_v4::loopback(), 0}),
        replies_(std::move(replies)) {
    accept();
  }

  static std::string reply(int status, const std::string& headers = "",
                           const std::string& body = "") {
    return "HTTP/1.1 " + std::to_string(status) + " \r\n" + headers +
           "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
  }

  [[nodiscard]] std::string url(const std::string& host = "127.0.0.1") const {
    return "http://" + host + ":" + std::to_string(acceptor_.local_endpoint().port());
  }
  [[nodiscard]] std::size_t connections() const { return connections_.size(); }

  std::vector<Request> requests;

 private:
  using Tcp = boost::asio::ip::tcp;

  struct Connection {
    Tcp::socket socket;
    boost::beast::flat_buffer buffer;
    Request request;
  };

  void accept() {
    acceptor_.async_accept([this](auto error, Tcp::socket socket) {
      if (error) return;
      serve(connections_.emplace_back(Connection{std::move(socket)}));
      accept();
    });
  }

  void serve(Connection& each) {
    each.request = {};
    async_read(each.socket, each.buffer, each.request, [this, &each](auto error, auto) {
      if (error) return;
      requests.push_back(each.request);
      if (replies_.empty()) replies_.push_back(reply(200));
      boost::asio::write(each.socket, boost::asio::buffer(replies_.front()));
      replies_.pop_front();
      serve(each);
    });
  }

  Tcp::acceptor acceptor_;
  std::deque<std::string> replies_;
  std::list<Connection> connections_;
};

}  // namespace lockblame::samples
