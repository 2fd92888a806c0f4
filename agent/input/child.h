#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace lockblame::agent {

// A command that runs during a trace. Its output goes to standard error, since the report is
// written to standard output. It gets SIGTERM if the trace ends first.
class Child {
 public:
  // Throws std::invalid_argument if it cannot be started.
  explicit Child(std::vector<std::string> command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool ended();

  // Describes how the command failed, as in "make exited with status 2". Empty if it succeeded or
  // has not been seen to end.
  [[nodiscard]] std::optional<std::string> failure() const;

 private:
  std::string name_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace lockblame::agent
