#include "output/sink/lines.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "output/event/json.h"

namespace lockblame::sink {
namespace {

void take_back(int descriptor, off_t bytes) {
  struct stat file{};
  if (bytes == 0 || fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode)) return;
  // If another writer has appended to the file since our write, truncating would cut off its data.
  if (lseek(descriptor, 0, SEEK_CUR) != file.st_size) return;
  if (ftruncate(descriptor, file.st_size - bytes) == 0) lseek(descriptor, 0, SEEK_END);
}

}  // namespace

std::string json_line(const event::Event& event) {
  auto line = event::to_json(event) + '\n';
  line.shrink_to_fit();  // a sink's queue counts only the length against its limit
  return line;
}

void write_line(int descriptor, const std::string& line) {
  for (std::size_t done = 0; done < line.size();) {
    const auto written = ::write(descriptor, line.data() + done, line.size() - done);
    if (written >= 0) {
      done += written;
    } else if (errno == EAGAIN) {
      pollfd room{.fd = descriptor, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (const int error = errno; error != EINTR) {
      take_back(descriptor, static_cast<off_t>(done));
      throw std::system_error(error, std::generic_category(), "cannot write");
    }
  }
}

}  // namespace lockblame::sink
