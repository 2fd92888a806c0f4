// Looks up the function names for user-space stacks in the workloads' own ELF files, outside the
// agent's process.
//
// A workload can put its program on a mount that hangs, and a read from there may never end. A
// thread of the agent that was stuck in it could read no other workload's files, and would keep the
// agent from exiting. So the agent starts a second copy of itself as a server, which forks a
// process for each stack.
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

// The server's main function. It reads requests for function names from standard input until the
// agent has gone.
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

  // Asks for the name of each frame's function. For each frame, next_answer() later returns a
  // FrameName that carries the number `question`. Answers may never come if a file hangs, or if the
  // server is already working on too many stacks.
  void ask(std::uint64_t question, event::WorkloadKey workload, std::uint32_t pid,
           const std::vector<bpf::UserFrame>& frames) const;
  [[nodiscard]] std::optional<FrameName> next_answer() const;

 private:
  std::optional<cgroup::Descriptor> socket_;
  pid_t server_ = 0;
};

}  // namespace lockblame::agent
