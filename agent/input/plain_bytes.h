#pragma once

#include <zlib.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "cgroup/descriptor.h"

struct archive;

namespace lockblame::agent {

// A file's bytes, decompressed. Both libraries pass on what they do not recognise. gzip is left to
// zlib, since libarchive does not verify its checksum.
class PlainBytes {
 public:
  explicit PlainBytes(cgroup::Descriptor file);
  PlainBytes(const PlainBytes&) = delete;
  ~PlainBytes();

  // Empty at the end, and where the rest cannot be read.
  std::string_view next();

  // Why the rest could not be read. Empty if all could.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  bool fill_input();
  std::string_view next_without_gzip();
  void note_error_of_libarchive();

  cgroup::Descriptor file_;
  z_stream gzip_{};
  enum class Place { kBetweenMembers, kInAMember, kPastGzip } place_ = Place::kBetweenMembers;
  std::array<char, 64UL * 1024> input_;
  std::array<char, 64UL * 1024> output_;
  std::int64_t given_to_libarchive_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool is_over_ = false;
  std::string failure_;
};

}  // namespace lockblame::agent
