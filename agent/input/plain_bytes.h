#pragma once

#include <zlib.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "cgroup/descriptor.h"

struct archive;

namespace lockblame::agent {

// Reads a file, and decompresses it if needed. The bytes go through zlib for gzip, and then through
// libarchive for zstd, xz and bzip2. Each stage passes on data that it does not recognise.
// libarchive is not used for gzip because it does not verify the checksum.
class PlainBytes {
 public:
  explicit PlainBytes(cgroup::Descriptor file);
  PlainBytes(const PlainBytes&) = delete;
  ~PlainBytes();

  // Returns the next bytes. Empty at the end of the file, or if the rest cannot be read.
  std::string_view next();

  // Why reading stopped early. Empty if the whole file could be read.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  bool fill_input();
  std::string_view next_without_gzip();
  void note_error_of_libarchive();

  cgroup::Descriptor file_;
  z_stream gzip_{};
  enum class Position { kBetweenMembers, kInAMember, kPastGzip } place_ = Position::kBetweenMembers;
  std::array<char, 64UL * 1024> input_;
  std::array<char, 64UL * 1024> output_;
  std::int64_t given_to_libarchive_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool is_over_ = false;
  std::string failure_;
};

}  // namespace lockblame::agent
