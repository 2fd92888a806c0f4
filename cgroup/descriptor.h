#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <utility>

namespace lockblame::cgroup {

// Owns a file descriptor and closes it. A negative number means that the file could not be opened.
class Descriptor {
 public:
  explicit Descriptor(long number = -1) : number_(static_cast<int>(number)) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  [[nodiscard]] std::optional<struct stat> status() const {
    struct stat info{};
    if (number_ < 0 || fstat(number_, &info) != 0) return {};
    return info;
  }

 private:
  int number_;
};

}  // namespace lockblame::cgroup
