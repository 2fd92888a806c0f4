#include "agent/programs/name_server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>
#include <system_error>

#include "agent/programs/elf_symbols.h"
#include "cgroup/runtime/folder.h"

namespace lockblame::agent {
namespace {

// Messages are CBOR and not JSON, since a path or a function's name need not be UTF-8.
using Message = nlohmann::json;

// A reader is a process that is forked to look up the function names of one stack. If a file hangs,
// the reader can be stuck for as long as the hang lasts. The limit for each workload keeps one
// workload's stuck readers from using up all of kMostReaders.
constexpr std::ptrdiff_t kMostReadersOfAWorkload = 4;
constexpr std::size_t kMostReaders = 128;
constexpr unsigned kLifeOfAReaderSeconds = 5;

void send_message(int socket, const Message& message, int flags) {
  const std::vector<std::uint8_t> bytes = Message::to_cbor(message);
  send(socket, bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
}

std::optional<Message> receive_message(int socket, int flags) {
  const ssize_t size = recv(socket, nullptr, 0, flags | MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return std::nullopt;
  std::vector<std::uint8_t> bytes(size);
  recv(socket, bytes.data(), bytes.size(), flags);
  return Message::from_cbor(bytes);
}

std::string function_at(const cgroup::Folder& root, const std::string& path,
                        std::uint64_t file_size, std::uint64_t offset) {
  const cgroup::Descriptor file = root.regular_file(path);
  const auto info = file.status();
  const bool is_the_mapped_one = info && std::cmp_equal(info->st_size, file_size);
  return is_the_mapped_one ? function_in_elf(file.get(), offset) : "";
}

// Looks up the function of each frame in one stack. Each name is sent as soon as it is found, so a
// file that hangs holds back only its own frame and the later ones.
void answer_question(const Message& question) {
  const auto root =
      cgroup::Folder::root(fmt::format("/proc/{}/root", question["pid"].get<std::uint32_t>()));
  for (std::size_t index = 0; const Message& frame : question["frames"]) {
    const std::string path = frame[0];
    const std::string function =
        root && !path.empty() ? function_at(*root, path, frame[1], frame[2]) : "";
    send_message(STDIN_FILENO, Message::array({question["number"], index++, function}), 0);
  }
}

}  // namespace

int serve_function_names() {
  prctl(PR_SET_NAME, "lockblame-elf");
  std::map<pid_t, event::WorkloadKey> readers;
  while (const auto question = receive_message(STDIN_FILENO, 0)) {
    for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) > 0;) readers.erase(ended);
    const event::WorkloadKey workload = (*question)["workload"];
    const auto is_its_own = [&](const auto& reader) { return reader.second == workload; };
    if (readers.size() == kMostReaders ||
        std::ranges::count_if(readers, is_its_own) == kMostReadersOfAWorkload)
      continue;
    const pid_t reader = fork();
    if (reader > 0) readers.emplace(reader, workload);
    if (reader != 0) continue;
    alarm(kLifeOfAReaderSeconds);
    answer_question(*question);
    _exit(0);
  }
  return 0;
}

// The server inherits none of the agent's file descriptors. Otherwise one of its children, stuck
// reading a workload's file, would keep the probes attached, and the pipe of standard output open,
// after the agent has gone.
NameServer::NameServer() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "--user-stacks: no socket");
  socket_.emplace(ends[0]);
  const cgroup::Descriptor servers_end(ends[1]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, servers_end.get(), STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  std::array<std::string, 2> words{"lockblame", std::string(kNameServerArgument)};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  const int error =
      posix_spawn(&server_, "/proc/self/exe", &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "--user-stacks: cannot start the process that reads programs");
  }
}

// waitpid() cannot hang here. Only the server's child processes open workloads' files, so the
// server itself is never stuck on one.
NameServer::~NameServer() {
  kill(server_, SIGKILL);
  waitpid(server_, nullptr, 0);
}

void NameServer::ask(std::uint64_t question, event::WorkloadKey workload, std::uint32_t pid,
                     const std::vector<bpf::UserFrame>& frames) const {
  Message message{{"number", question}, {"workload", workload}, {"pid", pid}};
  for (const bpf::UserFrame& frame : frames)
    message["frames"].push_back(Message::array({frame.path, frame.file_size, frame.offset}));
  send_message(socket_->get(), message, MSG_DONTWAIT);
}

std::optional<NameServer::FrameName> NameServer::next_answer() const {
  const auto message = receive_message(socket_->get(), MSG_DONTWAIT);
  if (!message) return std::nullopt;
  return FrameName{(*message)[0], (*message)[1], (*message)[2]};
}

}  // namespace lockblame::agent
