#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <system_error>
#include <utility>

#include "output/sink/lines.h"
#include "output/sink/places.h"

namespace lockblame::sink {
namespace {

// Whether the file's last line has no newline, as can happen after a crash or a power cut.
bool ends_within_a_line(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

class File : public Destination {
 public:
  explicit File(std::filesystem::path path) : path_(std::move(path)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override { close(); }

  // After a failure the file is closed, and the next write opens it again. If someone has deleted
  // the file to make room on a full disk, closing it frees the space.
  Refusal write(const std::string& line) override {
    if (descriptor_ < 0) open();
    try {
      write_line(descriptor_, needs_newline_ ? '\n' + line : line);
      needs_newline_ = false;
      return {};
    } catch (const std::system_error&) {
      close();
      throw;
    }
  }

  void reopen() override {
    close();
    open();
  }

 private:
  void open() {
    constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    descriptor_ = ::open(path_.c_str(), kFlags, 0640);
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot open");
    needs_newline_ = ends_within_a_line(path_);
  }

  void close() {
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  }

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool needs_newline_ = false;
};

}  // namespace

std::unique_ptr<Sink> open_file(const Spec& spec, Notify notify) {
  // Open the file once now, so that the agent fails at its start if it cannot write there. Skip
  // this for a named pipe. The pipe may have no reader yet, and a reader would see the close as the
  // end of its input.
  wait_briefly_for([path = spec.path] {
    if (!std::filesystem::is_fifo(path)) File(path).reopen();
  });
  return background_sink(std::make_unique<File>(spec.path), spec, std::move(notify), json_line);
}

}  // namespace lockblame::sink
