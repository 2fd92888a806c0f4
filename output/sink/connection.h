#pragma once

#include <boost/asio/local/stream_protocol.hpp>
#include <functional>
#include <memory>

#include "output/sink/backlog.h"

namespace lockblame::sink {

using Socket = boost::asio::local::stream_protocol::socket;

// Writes a backlog to a connected socket as fast as the peer reads. A record leaves the backlog
// only once all of it is written. Must be owned by a shared_ptr.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, std::shared_ptr<Backlog> backlog)
      : socket_(std::move(socket)), backlog_(std::move(backlog)) {}

  // `on_hang_up` runs from Asio's event loop, once the peer has gone, and may destroy the
  // connection.
  void start(std::function<void()> on_hang_up) {
    socket_.non_blocking(true);
    // Wait for an error, and not for the socket to become readable. It also becomes readable when
    // the peer shuts down only its sending side, and such a peer is still listening.
    socket_.async_wait(Socket::wait_error,
                       [weak = weak_from_this(), on_hang_up = std::move(on_hang_up)](auto) {
                         if (!weak.expired()) on_hang_up();
                       });
    flush();
  }

  void flush() {
    boost::system::error_code error;
    while (!error && !backlog_->empty()) {
      const auto& record = *backlog_->front();
      written_ += socket_.write_some(boost::asio::buffer(record) + written_, error);
      if (written_ < record.size()) continue;
      backlog_->pop();
      written_ = 0;
    }
    if (error == boost::asio::error::would_block) {
      await_room();
    } else if (error) {
      std::ignore = socket_.close(error);  // this makes start()'s wait call `on_hang_up`
    }
  }

  [[nodiscard]] Backlog& backlog() const { return *backlog_; }

 private:
  void await_room() {
    if (std::exchange(awaiting_room_, true)) return;
    socket_.async_wait(Socket::wait_write, [weak = weak_from_this()](auto) {
      if (const auto self = weak.lock()) {
        self->awaiting_room_ = false;
        self->flush();
      }
    });
  }

  Socket socket_;
  std::shared_ptr<Backlog> backlog_;
  std::size_t written_ = 0;  // bytes already written of the backlog's first record
  bool awaiting_room_ = false;
};

// Connects without blocking. Asio's own connect is no use here: if the listener's queue is full, it
// either waits or wrongly reports success.
inline boost::system::error_code connect_at_once(Socket& socket, const std::string& path) {
  const Socket::endpoint_type peer(path);
  boost::system::error_code error;
  if (socket.open(peer.protocol(), error) || socket.non_blocking(true, error)) return error;
  if (::connect(socket.native_handle(), peer.data(), peer.size()) == 0) return {};
  return {errno, boost::system::system_category()};
}

}  // namespace lockblame::sink
