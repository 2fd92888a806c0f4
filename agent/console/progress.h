#pragma once

#include <chrono>
#include <string_view>

namespace lockblame::agent {

// Shows the progress of a long job on standard error. On a terminal it keeps rewriting one line.
// Otherwise it prints a new line every 10 s.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  [[nodiscard]] bool due() const { return std::chrono::steady_clock::now() >= due_; }
  void show(std::string_view text);

 private:
  bool in_place_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace lockblame::agent
