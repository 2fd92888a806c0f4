#include <sys/stat.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <system_error>

#include "output/sink/connection.h"
#include "output/sink/history.h"
#include "output/sink/lines.h"
#include "output/sink/places.h"

namespace lockblame::sink {
namespace {

using Acceptor = boost::asio::local::stream_protocol::acceptor;

void check_call(bool succeeded, const std::string& failure) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), failure);
}

// 0 if no socket is there.
ino_t socket_inode(const std::filesystem::path& path) {
  struct stat file{};
  return lstat(path.c_str(), &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

void remove_if_stale(boost::asio::io_context& loop, const std::filesystem::path& path) {
  if (socket_inode(path) == 0) return;
  Socket probe(loop);
  if (connect_at_once(probe, path) != boost::asio::error::connection_refused) {
    throw std::runtime_error("the socket is in use; is another agent running?");
  }
  check_call(unlink(path.c_str()) == 0, "cannot remove the stale socket");
}

// Owns a socket's file. The destructor removes the file, unless another socket has replaced it.
class SocketFile {
 public:
  SocketFile(boost::asio::io_context& loop, Acceptor& acceptor, std::filesystem::path path)
      : path_(std::move(path)) {
    if (path_ == kDefaultSocket) {
      check_call(mkdir(path_.parent_path().c_str(), 0755) == 0 || errno == EEXIST,
                 "cannot make its folder");
    }
    remove_if_stale(loop, path_);
    const Socket::endpoint_type name(path_.native());
    check_call(bind(acceptor.native_handle(), name.data(), name.size()) == 0, "cannot listen");
    inode_ = socket_inode(path_);
  }
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile() {
    if (socket_inode(path_) == inode_) unlink(path_.c_str());
  }

  void permit(mode_t mode, const std::string& group) const {
    check_call(group.empty() || lchown(path_.c_str(), -1, group_id(group)) == 0,
               "cannot give the socket to the group " + group);
    check_call(chmod(path_.c_str(), mode) == 0, "cannot set the socket's mode");
  }

 private:
  std::filesystem::path path_;
  ino_t inode_ = 0;
};

class UnixListen : public Sink {
 public:
  UnixListen(boost::asio::io_context& loop, const Spec& spec, Notify notify)
      : spec_(spec),
        notify_(std::move(notify)),
        acceptor_(loop, Socket::protocol_type()),
        file_(loop, acceptor_, spec.path),
        pause_(loop) {
    file_.permit(spec.mode, spec.group);  // safe after bind(), since nobody can connect yet
    acceptor_.listen();
    acceptor_.non_blocking(true);
    await_readers();
  }

  void write(const event::Event& event) override {
    admit_readers();  // so that a reader that has just connected gets this event too
    const auto line = std::make_shared<const std::string>(json_line(event));
    history_.add(line, std::chrono::steady_clock::now());
    for (const auto& reader : readers_) {
      if (!reader->backlog().push(line, event.is_incident())) ++dropped_;
      reader->flush();
    }
  }

  [[nodiscard]] Tally tally() const override {
    Tally tally{.dropped = dropped_};
    for (const auto& reader : readers_) tally.queued += reader->backlog().size();
    return tally;
  }

 private:
  // Pauses for 20 ms after each batch of connections. Otherwise a flood of them, or accept()
  // failing for lack of file descriptors, would keep the event loop busy.
  void await_readers() {
    acceptor_.async_wait(Acceptor::wait_read, [this, alive = std::weak_ptr(alive_)](auto) {
      if (alive.expired()) return;
      admit_readers();
      pause_.expires_after(std::chrono::milliseconds(20));
      pause_.async_wait([this, alive](auto) {
        if (!alive.expired()) await_readers();
      });
    });
  }

  void admit_readers() {
    boost::system::error_code error;
    for (int batch = 0; batch < 64 && !error; ++batch) {
      Socket socket = acceptor_.accept(error);
      if (!error) admit(std::move(socket));
    }
  }

  void admit(Socket socket) {
    if (readers_.size() >= spec_.readers) {
      if (!std::exchange(has_refused_, true))
        notify_("turned a reader away; readers= is the limit");
      return;
    }
    auto backlog = std::make_shared<Backlog>(spec_.buffer_bytes);
    boost::system::error_code gone;
    if (socket.remote_endpoint(gone).path().starts_with(kAsksForHistory))
      history_.replay(*backlog, std::chrono::steady_clock::now());
    readers_.push_front(std::make_shared<Connection>(std::move(socket), std::move(backlog)));
    readers_.front()->start([this, reader = readers_.begin()] { readers_.erase(reader); });
  }

  Spec spec_;
  Notify notify_;
  Acceptor acceptor_;
  SocketFile file_;
  boost::asio::steady_timer pause_;
  std::list<std::shared_ptr<Connection>> readers_;
  // The recent events, which are replayed to a new reader that asks for them. They take less room
  // than a reader's buffer has, so that a replay leaves room for new events.
  History history_{spec_.buffer_bytes * 3 / 4};
  std::uint64_t dropped_ = 0;
  bool has_refused_ = false;
  // Asio's handlers hold a weak pointer to this, to see whether the sink has been destroyed.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace

std::unique_ptr<Sink> open_unix_listen(boost::asio::io_context& loop, const Spec& spec,
                                       Notify notify) {
  return std::make_unique<UnixListen>(loop, spec, std::move(notify));
}

}  // namespace lockblame::sink
