// Finds the functions of user stacks in the workloads' own files, outside the agent's process.
//
// A workload can put its program on a mount that hangs, and a read from there may never end. It
// would keep a thread of the agent from all other workloads' files, and the agent from exiting. So
// the agent starts a second copy of itself as a server, which forks a process for each stack.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bpf/symbols/program.h"
#include "cgroup/descriptor.h"
#include "output/event/workload.h"

namespace lockblame::agent {

// The argument with which the agent starts the server. It is internal, and not a command for users.
inline constexpr std::string_view kNameServerArgument = "--serve-function-names";

// The server's main function. It reads questions from standard input until the agent has gone.
int serve_function_names();

// The agent's side of the connection. Neither asking nor fetching an answer waits for the server.
class NameServer {
 public:
  struct FrameName {
    std::uint64_t question = 0;
    std::size_t frame = 0;
    std::string function;  // empty if the file has no name for that frame
  };

  // Throws std::system_error if the server cannot be started.
  NameServer();
  NameServer(const NameServer&) = delete;
  ~NameServer();

  // Asks for the function of each frame. Each frame gets one Answer that carries the number
  // `question`. Answers may never come if a file hangs, or if too many readers are busy already.
  void ask(std::uint64_t question, event::WorkloadKey workload, std::uint32_t pid,
           const std::vector<bpf::UserFrame>& frames) const;
  [[nodiscard]] std::optional<FrameName> next_answer() const;

 private:
  std::optional<cgroup::Descriptor> socket_;
  pid_t server_ = 0;
};

}  // namespace lockblame::agent
