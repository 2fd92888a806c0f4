#include <archive.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "agent/console/progress.h"
#include "agent/source/saved.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

[[noreturn]] void refuse_file(const std::string& name, const char* why) {
  throw std::invalid_argument(
      fmt::format("cannot read {}: {}", name, why != nullptr ? why : "it is damaged"));
}

// A file's bytes, decompressed. Both libraries pass on what they do not recognise. gzip is left to
// zlib, since libarchive does not verify its checksum.
class PlainBytes {
 public:
  PlainBytes(std::string name, int descriptor)
      : name_(std::move(name)), gzip_(gzdopen(descriptor, "rb"), gzclose) {
    if (!gzip_) refuse_file(name_, std::strerror(errno));
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    check(archive_read_open(archive_.get(), this, nullptr, read_through_zlib, nullptr));
    archive_entry* only = nullptr;
    is_empty_ = check(archive_read_next_header(archive_.get(), &only)) == ARCHIVE_EOF;
  }

  // Empty at the end.
  std::string_view next() {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    if (!is_empty_) check(archive_read_data_block(archive_.get(), &bytes, &size, &offset));
    return {static_cast<const char*>(bytes), size};
  }

 private:
  static la_ssize_t read_through_zlib(archive* reader, void* self, const void** bytes) {
    auto& file = *static_cast<PlainBytes*>(self);
    *bytes = file.buffer_.data();
    const int size = gzread(file.gzip_.get(), file.buffer_.data(), file.buffer_.size());
    int error = Z_OK;
    gzerror(file.gzip_.get(), &error);
    if (size > 0 || error == Z_OK) return size;
    file.failure_ = error == Z_ERRNO       ? std::strerror(errno)
                    : error == Z_BUF_ERROR ? "its gzip data is cut off"
                                           : "its gzip data is damaged";
    archive_set_error(reader, EIO, "%s", file.failure_);
    return -1;
  }

  int check(int result) {
    if (failure_ != nullptr) refuse_file(name_, failure_);
    if (result < ARCHIVE_OK) refuse_file(name_, archive_error_string(archive_.get()));
    return result;
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_;
  std::array<char, 64UL * 1024> buffer_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  const char* failure_ = nullptr;
  bool is_empty_ = false;
};

std::string how_far(const std::string& name, const EventLines& lines, int descriptor) {
  std::string text =
      fmt::format("reading {}: {}", name, event::format_count(lines.events(), "event"));
  struct stat file{};
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0) return text;
  return fmt::format("{}, {}%", text, 100 * lseek(descriptor, 0, SEEK_CUR) / file.st_size);
}

}  // namespace

InputAccount read_file(const std::string& path, const Receiver& receiver) {
  const std::string name = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_file(name, std::strerror(errno));
  PlainBytes file(name, descriptor);
  EventLines lines(name, receiver);
  Progress progress;
  for (std::string_view bytes = file.next(); !bytes.empty(); bytes = file.next()) {
    lines.feed(bytes);
    if (progress.due()) progress.show(how_far(name, lines, descriptor));
  }
  return lines.finish();
}

}  // namespace lockblame::agent
