#define SD_JOURNAL_SUPPRESS_LOCATION
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include <mutex>
#include <system_error>

#include "output/sink/background_writer.h"
#include "output/sink/journal_fields.h"

namespace lockblame::sink {
namespace {

constexpr auto kJournalSocket = "/run/systemd/journal/socket";

// All of a host's programs share journald's queue of 512 datagrams. libsystemd asks for a send
// buffer large enough to fill it, and then a hung journald would block them all because of us.
// It does not tell its descriptor, but that is this process's only lasting datagram socket.
void leave_room_for_other_senders() {
  constexpr int kBytes = 64 * 1024;
  for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; ++descriptor) {
    if (sd_is_socket(descriptor, AF_UNIX, SOCK_DGRAM, -1) <= 0) continue;
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &kBytes, sizeof kBytes);
  }
}

// A record is an entry's fields, each ended by a newline.
std::string entry_of(const event::Event& event, bool json_message) {
  std::string record;
  for (const auto& field : journal_fields(event, json_message)) record += field + '\n';
  return record;
}

std::vector<iovec> fields_of(const std::string& record) {
  std::vector<iovec> fields;
  for (std::size_t begin = 0; begin < record.size(); begin += fields.back().iov_len + 1) {
    fields.push_back({const_cast<char*>(&record[begin]), record.find('\n', begin) - begin});
  }
  return fields;
}

class Journal : public Destination {
 public:
  void write(const std::string& record) override {
    const auto fields = fields_of(record);
    // libsystemd reports success where there is no socket.
    const int result = access(kJournalSocket, F_OK) != 0
                           ? -errno
                           : sd_journal_sendv(fields.data(), static_cast<int>(fields.size()));
    if (result < 0) {
      throw std::system_error(-result, std::generic_category(),
                              std::string("cannot send to ") + kJournalSocket);
    }
    std::call_once(limited_, leave_room_for_other_senders);
  }

 private:
  std::once_flag limited_;
};

}  // namespace

std::unique_ptr<Sink> open_journald(const Spec& spec, Notify notify) {
  return background_sink(
      std::make_unique<Journal>(), spec, std::move(notify),
      [json = spec.json_message](const event::Event& event) { return entry_of(event, json); });
}

}  // namespace lockblame::sink
