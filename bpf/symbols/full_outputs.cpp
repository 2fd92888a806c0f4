#include "bpf/symbols/full_outputs.h"

#include <arpa/inet.h>
#include <sys/stat.h>

#include <array>

#include <fmt/format.h>
#include <boost/container_hash/hash.hpp>

#include "bpf/symbols/paths.h"

namespace lockblame::bpf {
namespace {

std::uint64_t hash_of(std::uint64_t first, std::uint64_t second) {
  return boost::hash_value(std::pair(first, second));
}

std::optional<FullOutput> full_pipe(const Places& places, const Object& file, const Object& root) {
  const Object pipe = places.as("pipe_inode_info", file.at("private_data").number());
  const std::uint32_t tail = pipe.at("tail").number();
  const std::uint32_t used = static_cast<std::uint32_t>(pipe.at("head").number()) - tail;
  if (used == 0 || used < pipe.at("max_usage").number()) return std::nullopt;
  // A reader that takes less than a page does not move `tail`, only the offset within the oldest
  // buffer. So `progress` has to cover both.
  const Object oldest = pipe.at("bufs")[tail & (pipe.at("ring_size").number() - 1)];
  const bool is_a_fifo = places.of_inode(file.at("f_inode").number()).filesystem != "pipefs";
  return FullOutput{.object = pipe.address(),
                    .reader_key = pipe.address(),
                    .progress = hash_of(tail, oldest.at("offset").number()),
                    .path = is_a_fifo ? path_of_file(places, file.address(), root) : "",
                    .is_a_fifo = is_a_fifo};
}

bool has_a_full_queue(const Object& socket) {
  return socket.at("sk.sk_receive_queue.qlen").number() >
         socket.at("sk.sk_max_ack_backlog").number();
}

// Describes a full Unix socket, given its receiving end. A connection that the server has not
// accepted yet has no open file, so the file of the listening socket is used to find the reader.
FullOutput received_by(const Places& places, const Object& receiver) {
  Address file = receiver.at("sk.sk_socket.file").number();
  if (file == 0) file = receiver.at("listener.sk_socket.file").number();
  const Object oldest = receiver.at("sk.sk_receive_queue.next");
  const Object read_so_far = places.as("unix_skb_parms", oldest.at("cb").address()).at("consumed");
  return {.object = receiver.address(),
          .reader_key = file,
          .progress = hash_of(oldest.number(), read_so_far.number()),
          .path = receiver.at("addr.name.sun_path").text()};
}

// The kernel does not wake a blocked writer until its unread data is down to a quarter of its send
// buffer, so a socket with more than that counts as full.
std::optional<FullOutput> full_unix_socket(const Places& places, Address address) {
  const Object sender = places.as("unix_sock", address);
  const Object peer = places.as("unix_sock", sender.at("peer").number());
  const bool is_out_of_buffer =
      4 * sender.at("sk.sk_wmem_alloc.refs.counter").number() > sender.at("sk.sk_sndbuf").number();
  if (!peer) return is_out_of_buffer ? std::optional(FullOutput{address}) : std::nullopt;
  // The limit on the queue applies only to a socket that many can send to, such as /dev/log.
  const bool is_queue_full = peer.at("peer").number() != address && has_a_full_queue(peer);
  if (!is_out_of_buffer && !is_queue_full) return std::nullopt;
  return received_by(places, peer);
}

std::string peer_in_words(const Places& places, const Object& common, std::uint16_t port) {
  const bool is_version_6 = common.at("skc_family").number() == AF_INET6;
  std::array<std::byte, sizeof(in6_addr)> address{};
  std::array<char, INET6_ADDRSTRLEN> text{};
  places.ram().read(common.at(is_version_6 ? "skc_v6_daddr" : "skc_daddr").address(), address);
  inet_ntop(is_version_6 ? AF_INET6 : AF_INET, address.data(), text.data(), text.size());
  return is_version_6 ? fmt::format("[{}]:{}", text.data(), port)
                      : fmt::format("{}:{}", text.data(), port);
}

// A TCP socket counts as full if it has the flag SOCK_NOSPACE (kHasNoRoom). The kernel sets that
// when it refuses or blocks a write, and clears it when there is room.
std::optional<FullOutput> full_tcp_socket(const Places& places, const Object& socket) {
  constexpr std::uint64_t kHasNoRoom = 1U << 2;
  if ((socket.at("flags").number() & kHasNoRoom) == 0) return std::nullopt;
  const Object common = socket.at("sk.__sk_common");
  const std::uint16_t peer_port = ntohs(common.at("skc_dport").number());
  const Address address = socket.at("sk").number();
  return FullOutput{.object = address,
                    .reader_key = lb_tcp_key(peer_port, common.at("skc_num").number()),
                    .progress = places.as("tcp_sock", address).at("snd_una").number(),
                    .server = peer_in_words(places, common, peer_port)};
}

std::optional<FullOutput> full_terminal(const Places& places, const Object& file) {
  const Object opened = places.as("tty_file_private", file.at("private_data").number());
  const Object other_side = opened.at("tty.link");
  if (opened.at("file").number() != file.address() || other_side.number() == 0) return std::nullopt;
  // The terminal's output is stopped, as by Ctrl-S. The wait is then deliberate, and the reader is
  // not at fault.
  if (opened.at("tty.flow.stopped").number() != 0) return std::nullopt;
  const Object reader =
      places.containing("tty_file_private", "list", other_side.at("tty_files.next").number());
  const bool is_open = reader.at("tty").number() == other_side.number();
  const Object input = places.as("n_tty_data", other_side.at("disc_data").number());
  return FullOutput{.object = opened.at("tty").number(),
                    .reader_key = is_open ? reader.at("file").number() : 0,
                    .progress = input.at("read_tail").number()};
}

}  // namespace

std::optional<FullOutput> full_output(const Places& places, Address address, const Object& root) {
  const Object file = places.as("file", address);
  const auto mode = file.at("f_inode.i_mode").number();
  if (S_ISFIFO(mode)) return full_pipe(places, file, root);
  if (S_ISCHR(mode)) return full_terminal(places, file);
  if (!S_ISSOCK(mode)) return std::nullopt;
  const Object socket = places.as("socket", file.at("private_data").number());
  const auto family = socket.at("sk.__sk_common.skc_family").number();
  if (family == AF_UNIX) return full_unix_socket(places, socket.at("sk").number());
  const bool is_tcp = (family == AF_INET || family == AF_INET6) &&
                      socket.at("sk.sk_protocol").number() == IPPROTO_TCP;
  return is_tcp ? full_tcp_socket(places, socket) : std::nullopt;
}

std::optional<FullOutput> awaited_unix_socket(const Places& places, const StackWords& stack) {
  constexpr std::size_t kMostTried = 48;
  std::vector<Address> full = pointers_in(stack, kMostTried);
  std::erase_if(full, [&](Address word) {
    const Object socket = places.as("unix_sock", word);
    const Object waiters = socket.at("peer_wq.wait.head");
    return socket.at("sk.__sk_common.skc_family").number() != AF_UNIX ||
           socket.at("sk.sk_socket.sk").number() != word ||
           waiters.at("next").number() == waiters.address() || !has_a_full_queue(socket);
  });
  // A stack keeps stale pointers from earlier calls, so if two sockets pass, neither is chosen.
  if (full.size() != 1) return std::nullopt;
  return received_by(places, places.as("unix_sock", full.front()));
}

// A search for a TCP peer finds every socket with the same two ports, in any network namespace. The
// true peer is the one whose next expected sequence number lies within the data that is in flight.
bool is_reader_of(const Places& places, const FullOutput& output, const lb_open_file& file) {
  if (output.server.empty()) return file.is_readable != 0;
  const Address peer = places.as("socket", file.keys[LB_BY_PRIVATE_DATA]).at("sk").number();
  const Object sender = places.as("tcp_sock", output.object);
  const auto from_oldest = [oldest = sender.at("snd_una").number()](const Object& sequence) {
    return static_cast<std::uint32_t>(sequence.number() - oldest);
  };
  return from_oldest(places.as("tcp_sock", peer).at("rcv_nxt")) <=
         from_oldest(sender.at("snd_nxt"));
}

}  // namespace lockblame::bpf
