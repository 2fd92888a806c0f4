#include "agent/input/plain_bytes.h"

#include <archive.h>

#include <cstring>

namespace lockblame::agent {

PlainBytes::PlainBytes(cgroup::Descriptor file)
    : file_(std::move(file)), archive_(archive_read_new(), archive_read_free) {
  constexpr int kWithGzipHeader = MAX_WBITS + 16;
  if (inflateInit2(&gzip_, kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_filter_xz(archive_.get());
  archive_read_support_filter_bzip2(archive_.get());
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());
  const auto read = [](archive*, void* self, const void** bytes) {
    auto& plain = *static_cast<PlainBytes*>(self);
    const std::string_view part = plain.next_without_gzip();
    plain.given_to_libarchive_ += std::ssize(part);
    *bytes = part.data();
    return static_cast<la_ssize_t>(part.size());
  };
  archive_entry* only = nullptr;
  int result = archive_read_open(archive_.get(), this, nullptr, read, nullptr);
  if (result == ARCHIVE_OK) result = archive_read_next_header(archive_.get(), &only);
  if (result < ARCHIVE_OK) note_error_of_libarchive();
  is_over_ = result != ARCHIVE_OK;
}

PlainBytes::~PlainBytes() {
  inflateEnd(&gzip_);
}

void PlainBytes::note_error_of_libarchive() {
  const char* why = archive_error_string(archive_.get());
  if (failure_.empty()) failure_ = why != nullptr ? why : "it is damaged";
}

// Appends more of the file to the input that is still unused. Returns false at the end of the file,
// or on an error.
bool PlainBytes::fill_input() {
  if (gzip_.avail_in > 0) std::memmove(input_.data(), gzip_.next_in, gzip_.avail_in);
  gzip_.next_in = reinterpret_cast<Bytef*>(input_.data());
  const ssize_t size =
      read(file_.get(), input_.data() + gzip_.avail_in, input_.size() - gzip_.avail_in);
  if (size < 0) failure_ = std::strerror(errno);
  gzip_.avail_in += std::max<ssize_t>(size, 0);
  return size > 0;
}

// Returns the next bytes with any gzip compression undone. zlib's gzread() is not used because it
// would drop whatever follows the last gzip member, as in `cat old.gz new.jsonl`.
std::string_view PlainBytes::next_without_gzip() {
  while (failure_.empty()) {
    if (place_ == Position::kBetweenMembers) {
      while (gzip_.avail_in < 2 && fill_input()) continue;
      const bool is_gzip = gzip_.avail_in >= 2 && std::memcmp(gzip_.next_in, "\x1f\x8b", 2) == 0;
      place_ = is_gzip ? Position::kInAMember : Position::kPastGzip;
      inflateReset(&gzip_);
    }
    const bool has_input = gzip_.avail_in > 0 || fill_input();
    if (place_ == Position::kPastGzip)
      return {reinterpret_cast<const char*>(gzip_.next_in), std::exchange(gzip_.avail_in, 0)};
    gzip_.next_out = reinterpret_cast<Bytef*>(output_.data());
    gzip_.avail_out = output_.size();
    const int result = inflate(&gzip_, Z_NO_FLUSH);
    const std::size_t size = output_.size() - gzip_.avail_out;
    if (result == Z_STREAM_END) {
      place_ = Position::kBetweenMembers;
    } else if (result != Z_OK && failure_.empty()) {
      failure_ = has_input ? "its gzip data is damaged, so what was read of it may be wrong too"
                           : "its gzip data is cut off";
    }
    if (size > 0) return {output_.data(), size};
  }
  return {};
}

std::string_view PlainBytes::next() {
  if (is_over_) return {};
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  const int result = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
  if (result == ARCHIVE_OK) return {static_cast<const char*>(bytes), size};
  is_over_ = true;
  if (result != ARCHIVE_EOF) {
    note_error_of_libarchive();
  } else if (archive_filter_bytes(archive_.get(), -1) < given_to_libarchive_ ||
             !next_without_gzip().empty()) {
    failure_ = "something else follows its compressed data: give each file by its name";
  }
  return {};
}

}  // namespace lockblame::agent
