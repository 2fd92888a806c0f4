// This sink uses journald's native protocol, in which each entry is one datagram of NAME=value
// lines. Only a value with a newline would need the protocol's binary form, and ours have none.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <system_error>

#include "output/sink/background_writer.h"
#include "output/sink/journal_fields.h"

namespace lockblame::sink {
namespace {

constexpr sockaddr_un kJournal{AF_UNIX, "/run/systemd/journal/socket"};

// All of a host's programs share journald's queue of 512 datagrams. Our queued datagrams count
// against our send buffer, so a small one keeps us from filling that queue. Otherwise, if journald
// hung, we could cause every other program that logs to block.
constexpr int kSendBufferBytes = 64 * 1024;

std::string entry_of(const event::Event& event, bool json_message) {
  std::string record;
  for (const auto& field : journal_fields(event, json_message)) record += field + '\n';
  return record;
}

class Journal : public Destination {
 public:
  Journal() {
    if (socket_ < 0) throw std::system_error(errno, std::generic_category(), "no socket");
    setsockopt(socket_, SOL_SOCKET, SO_SNDBUF, &kSendBufferBytes, sizeof kSendBufferBytes);
  }
  Journal(const Journal&) = delete;
  ~Journal() override { close(socket_); }

  Refusal write(const std::string& record) override {
    if (sendto(socket_, record.data(), record.size(), MSG_NOSIGNAL,
               reinterpret_cast<const sockaddr*>(&kJournal), sizeof kJournal) >= 0) {
      return {};
    }
    if (errno == EMSGSIZE) return {1, "an event is too large for the journal, and was dropped"};
    throw std::system_error(errno, std::generic_category(),
                            std::string("cannot send to ") + kJournal.sun_path);
  }

 private:
  int socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

}  // namespace

std::unique_ptr<Sink> open_journald(const Spec& spec, Notify notify) {
  return background_sink(
      std::make_unique<Journal>(), spec, std::move(notify),
      [json = spec.json_message](const event::Event& event) { return entry_of(event, json); });
}

}  // namespace lockblame::sink
